"""One document's way through each recipe."""

import difflib
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any

from glothouse.core.errors import ReportError, unknown
from glothouse.core.sqltext import identifier, literal
from glothouse.reports import escapes, recipes, tables

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_MOST_DOCUMENTS, _MOST_LINES = 5, 200
_NOT_KEPT = "Its text was not kept, as every selected recipe drops it.\n"
# By the table that each needs, or table.column. {0} is the recipe's schema, {1} its name, and $id the document.
_DETAILS = {
    "checks": """select rule, if(signal = rule, '', left(coalesce(signal, ''), 30)) as signal,
        round(value, 4) as value, round(low, 6) as at_least, round(high, 6) as at_most,
        case when value < low or value > high then 'FAILS' when value is null or coalesce(low, high) is null
            or not has_run then 'not run' else 'passes' end as outcome
        from (select unnest(checks, recursive := true), generate_subscripts(checks, 1) as place
            from {0}.checks where doc_id = $id)
        left join meta.rules on recipe = {1} and name = rule order by place""",
    "annotations": "select annotations from {0}.annotations where doc_id = $id",
    "lines.probability": """select line_no, line_chars as chars,
        if(line_no between first_line_no and last_line_no, '', 'cut') as trimming, language, probability, text
        from (from raw.lines where doc_id = $id) left join {0}.spans using (doc_id)
        left join (select doc_id, line_no, language, round(probability, 3) as probability from {0}.lines
            where doc_id = $id) using (doc_id, line_no) order by line_no""",
    "trail": "select step_no, step, bytes_in, bytes_out from {0}.trail where doc_id = $id order by step_no",
    "pii": "select emails, users, ip_addresses, keys from {0}.pii where doc_id = $id",
    "samples.position": "select * exclude (doc_id) from {0}.samples where doc_id = $id order by position",
    "contamination_overlaps": "select * exclude (doc_id) from {0}.contamination_overlaps where doc_id = $id",
    "verdicts.duplicate_of": """with related as (
            select 'duplicate of' as relation, duplicate_of as doc_id from {0}.verdicts where doc_id = $id
            union all (select 'stands for', doc_id from {0}.verdicts where duplicate_of = $id order by doc_id limit 20))
        select relation, doc_id, url from related join raw.records using (doc_id) order by all""",
}


def explain(
    connection: "DuckDBPyConnection",
    wanted: str,
    only: str | None = None,
    extraction: Callable[[int], Iterable[str]] = lambda _: (),
) -> Iterator[str]:
    """`extraction` tells, for a doc_id, how its text was taken from its page."""
    if only not in (None, *(judging := recipes.having(connection, "verdicts"))):
        raise unknown("recipe with verdicts", str(only), judging)
    column, value = ("doc_id", int(wanted)) if wanted.isdecimal() and len(wanted) < 20 else ("url", wanted)
    query = (
        "select doc_id, url, collection, source_file, source_offset, lines is not null "
        f"from stored_records() where {column} = ? order by all"
    )
    found = connection.execute(query, [value]).fetchall()
    if not found:
        raise ReportError(f"No document has the {column} {wanted}. Search with: select url from raw.documents where …")
    for doc_id, url, collection, path, offset, has_text in found[:_MOST_DOCUMENTS]:
        heading = f"Document {doc_id}: {url or 'no URL'}; collection {collection}; {path} at {offset:,}"
        yield escapes.terminal(heading) + "\n"
        yield from extraction(doc_id) if has_text else [_NOT_KEPT]
        read = connection.sql(f"select text from raw.documents where doc_id = {doc_id}").fetchall() if has_text else []
        for recipe in [only] if only else judging:
            yield from _in_recipe(connection, recipe, doc_id, read[0][0] if read else None)
        yield "\n"
    if len(found) > _MOST_DOCUMENTS:
        yield f"{len(found) - _MOST_DOCUMENTS:,} more documents have this URL.\n"


def _in_recipe(connection: "DuckDBPyConnection", recipe: str, doc_id: int, before: str | None) -> Iterator[str]:
    """`before` is the text that was read, if it was kept."""

    def query(sql: str) -> Any:
        return connection.sql(sql.format(identifier(recipe), literal(recipe)).replace("$id", str(doc_id)))

    [(reasons,)] = query("select reasons from {0}.verdicts where doc_id = $id").fetchall()
    yield "\n" + escapes.terminal(f"── {recipe}: {'dropped for ' + ', '.join(reasons) if reasons else 'kept'}") + "\n"
    asked = dict(query("select name, description from meta.rules where recipe = {1}").fetchall())
    yield from (escapes.terminal(f"   {one} asks: {asked[one]}") + "\n" for one in reasons if asked.get(one))
    present = recipes.Columns(connection, recipe)
    for needed, sql in _DETAILS.items():
        if before is None and "raw.lines" in sql:
            continue
        if needed in present and len(lines := list(tables.render(query(sql).limit(_MOST_LINES), "table", 80))) > 2:
            yield from ("\n", *lines)
    if before is not None and "documents" in present and "lines.probability" not in present:
        for (after,) in query("select text from {0}.documents where doc_id = $id").fetchall():
            changed = [
                f"{sign} {escapes.terminal(line)[:200]}\n" for sign, line in line_changes(before, after) if sign != " "
            ]
            yield from ["\nChanged lines:\n", *changed[:_MOST_LINES]] if changed else ()


def line_changes(before: str, after: str, most: int = 2000) -> Iterator[tuple[str, str]]:
    """Each of the first lines, after `-` if it went, `+` if it came, or a space."""
    old, new = before.splitlines()[:most], after.splitlines()[:most]
    for kind, start, stop, new_start, new_stop in difflib.SequenceMatcher(None, old, new).get_opcodes():
        yield from ((" " if kind == "equal" else "-", line) for line in old[start:stop])
        yield from (("+", line) for line in new[new_start:new_stop] if kind != "equal")
