"""What a version's recipes redact or block, so that nothing made to be shared gives it away."""

import functools
import re
from collections.abc import Container, Iterator
from typing import TYPE_CHECKING

from glothouse.core.manifest import Manifest
from glothouse.core.model import Model
from glothouse.core.sqltext import identifier, literal, tokens
from glothouse.reports import recipes

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_BLOCKING_REASON = "domain|subdomain|url|.*(block|black)list.*"
_KINDS = {
    "fineweb": "e-mail addresses and public IP addresses",
    "roots": "e-mail addresses, user handles, IP addresses, phone numbers, card numbers and other keys",
}
_KINDS_IN_FORMAT_1 = "e-mail addresses, user handles, IP addresses and long keys, but most phone numbers remain"


def guard_quotes(
    connection: "DuckDBPyConnection", manifest: Manifest, *compared: Manifest, left_out: Container[str] = ()
) -> None:
    """Set what the macros of quoting.sql go by. One recipe's lists and redaction hold in the reports of all."""
    listed = " union all ".join(_blocklisted(connection, manifest, left_out)) or None
    connection.execute(f"set variable glothouse_blocklisted = {literal(listed)}")
    redacts = any(_styles(model) for one in (manifest, *compared) for model in one.models.values())
    connection.execute(f"set variable glothouse_redacts = {literal(redacts)}")


def _blocklisted(connection: "DuckDBPyConnection", manifest: Manifest, left_out: Container[str]) -> Iterator[str]:
    """A query for the ids in each table that says which pages are listed: by a flag, or by a reason."""
    own = (model for model in manifest.models.values() if model.is_own and "is_listed" in model.functions)
    named = sorted({word[1:-1] for model in own for word in tokens(model.sql) if re.fullmatch(r"'\w+'", word)})
    pattern = "|".join([_BLOCKING_REASON, *named])  # a project's model that reads a list may give any reason it names
    tables = (one for one in manifest.models if one.partition(".")[2] in ("blocklisted", "verdicts"))
    for name in (one for one in tables if one not in left_out):
        table = connection.sql(f"from {identifier(name)}")
        if name.endswith(".blocklisted"):
            flags = [identifier(one) for one, kind in zip(table.columns, table.types, strict=True) if kind == "BOOLEAN"]
            needed, condition = {"doc_id"}, " or ".join(flags) or "true"
        else:
            needed = {"doc_id", "reasons"}
            condition = f"list_bool_or(list_transform(reasons, lambda one: regexp_full_match(one, '{pattern}')))"
        if needed.issubset(table.columns):
            yield f"select doc_id from {identifier(name)} where {condition}"


def _styles(model: Model) -> set[str]:
    """Of the redaction that it does itself."""
    if "find_pii" not in model.functions:
        return set()
    return {style for style in _KINDS if re.search(rf"find_pii ?\(.*?'{style}'", model.sql)} or {"roots"}


def personal_data(connection: "DuckDBPyConnection", manifest: Manifest, recipe: str) -> str:
    """A sentence on the text of the recipe's documents."""

    def has_text(name: str) -> bool:
        schema, _, table = name.partition(".")
        return name in manifest.models and f"{table}.text" in recipes.Columns(connection, schema)

    @functools.cache
    def applied(name: str) -> set[str]:
        """The styles that all of a table's text has been through. A table that only picks rows does not count."""
        model = manifest.models[name]
        sources = [applied(ref) for ref in model.refs if has_text(ref)]
        if name.endswith(".redacted"):  # it lays the texts that changed over the others
            return _styles(model).union(*sources)
        return _styles(model) | (set.intersection(*sources) if sources else set())

    if styles := applied(f"{recipe}.documents"):
        kinds = _KINDS["roots" if "roots" in styles else "fineweb"]
        versions = {one.functions.get("find_pii", "") for one in manifest.models.values()}
        if "roots" in styles and any(one.startswith("1-") for one in versions):  # as format 1 numbered it
            kinds = _KINDS_IN_FORMAT_1
        return f"Personal data was redacted from the text: {kinds}. Other kinds, such as names, remain."
    return "Personal data was not redacted: the text may hold names, e-mail addresses, phone numbers and the like."
