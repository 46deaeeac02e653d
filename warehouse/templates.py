"""Render a model's Jinja."""

import glob
import itertools
import re
import traceback
from collections.abc import Callable, Container, Mapping, Sequence
from pathlib import Path
from typing import Any

import jinja2

from glothouse import sqltext
from glothouse.errors import GlothouseError, explained, one_line, unknown
from glothouse.model import AUDIT, BUCKET, CORPUS, SCOPES, SHARD, TABLE, VIEW, Model
from glothouse.project import Project, read_text
from glothouse.udfs import bands, cache, steps

_DATA_FILE = re.compile(r"(?i)\.(csv|tsv|txt|jsonl?|ndjson|parquet)(\.(gz|zst))?$")
_COLUMN_COMMENT = re.compile(r"^ {4}\S[^\n]*?(\w+),?  -- (.+)$|^ {4}(\w+),?  -- (.+)$", re.M)


class _Text(str):
    """A variable's text, which renders in quotes. Other strings are SQL."""


def _as_variable(value: Any) -> Any:
    if isinstance(value, list):
        return [_as_variable(item) for item in value]
    if isinstance(value, dict):
        return {_Text(key): _as_variable(item) for key, item in value.items()}
    return _Text(value) if isinstance(value, str) else value


def _as_sql(value: Any) -> Any:
    is_sql = isinstance(value, jinja2.Undefined) or (isinstance(value, str) and not isinstance(value, _Text))
    return value if is_sql else sqltext.literal(value)


class Renderer:
    def __init__(self, project: Project, variables: Mapping[str, Any]) -> None:
        self._project, self._variables = project, variables
        loader = jinja2.FileSystemLoader(project.sql_folders, encoding="utf-8-sig")
        self._jinja = jinja2.Environment(loader=loader, undefined=jinja2.StrictUndefined, finalize=_as_sql)

    def render(self, name: str, path: Path, kind: str = TABLE) -> list[Model]:
        """The model, then the audit that its `config()` asks for, if any."""
        source = read_text(path)
        model = Model(name, kind, origin=str(path), description=sqltext.opening_comment(source))
        calls = _Calls(model, self._variables, self._project)
        try:
            with explained():
                names = calls.names()
                if "sources." in source:
                    names["sources"] = self._jinja.get_template("sources.jinja").make_module(names)
                rendered = self._jinja.from_string(source).render(names)
        except (jinja2.TemplateError, TypeError, ValueError, ArithmeticError) as error:
            frames = traceback.extract_tb(error.__traceback__)
            line = next((frame.lineno for frame in frames if frame.filename in ("<template>", "<unknown>")), 1)
            raise GlothouseError(f"{path}, line {line}: {one_line(error)}") from error
        statements = sqltext.statements(rendered)
        if len(statements) != 1:
            raise GlothouseError(f"{path} holds {len(statements)} statements. A model is one query.")
        model.sql, model.template = statements[0], sqltext.fingerprint(sqltext.tokens(source))
        model.resources |= _files_read(model.sql, self._project.folder)
        model.column_descriptions = {a or c: b or d for a, b, c, d in _COLUMN_COMMENT.findall(source)}
        return [model, *_key_audit(model, calls.unique, calls.not_null)]


class _Calls:
    """What a template can call. Each call is noted on the model."""

    def __init__(self, model: Model, variables: Mapping[str, Any], project: Project) -> None:
        self.model, self.variables = model, variables
        self.tables = {f"{name}.{key}" for name, recipe in project.recipes.items() for key in recipe.models}
        self.prefix = project.recipes[model.recipe].method_of(model.name.partition(".")[2])
        self.unique: list[str] = []
        self.not_null: list[str] = []

    def names(self) -> dict[str, Any]:
        functions: tuple[Callable[..., Any], ...] = (
            self.config,
            self.ref,
            self.var,
            self.not_run,
            self.exists,
            self.lsh_bands,
        )
        functions += self.fasttext_model, self.blocklist
        return {
            "recipe": self.model.recipe,
            "sql": lambda text: "" + text,
            **{function.__name__: function for function in functions},
        }

    def config(
        self, scope: str = CORPUS, materialized: str = TABLE,
        unique: str | Sequence[str] = (), not_null: str | Sequence[str] = (),
        key: str = "", step: str = "", arguments: Mapping[str, Any] = {},
    ) -> str:  # fmt: skip
        for value, allowed in (scope, SCOPES), (materialized, (TABLE, VIEW)), (step or "cluster", steps.VERSIONS):
            if value not in allowed:
                raise ValueError(f"config() takes {' or '.join(allowed)}, not {value!r}")
        if (scope == BUCKET) != bool(key) or (scope == BUCKET and (materialized == VIEW or self.model.kind == AUDIT)):
            raise ValueError("a bucket model is a table, and only it has a key")
        self.model.scope, self.model.key, self.model.step, self.model.arguments = scope, key, step, dict(arguments)
        self.model.kind = AUDIT if self.model.kind == AUDIT else materialized
        self.unique, self.not_null = ([one] if isinstance(one, str) else list(one) for one in (unique, not_null))
        return ""

    def _qualified(self, name: str, known: Container[str]) -> str:
        """In a method, a name is first looked for among the method's own."""
        own = f"{self.model.recipe}.{self.prefix}_{name}"
        return str(name) if "." in name else own if self.prefix and own in known else f"{self.model.recipe}.{name}"

    def exists(self, name: str) -> bool:
        return self._qualified(name, self.tables) in self.tables

    def lsh_bands(self, threshold: float, permutations: int, count: int, rows: int) -> tuple[int, int]:
        return (count, rows) if count or rows else bands.for_threshold(threshold, permutations)

    def ref(self, name: str) -> str:
        if (name := self._qualified(name, self.tables)) not in self.model.refs:
            self.model.refs.append(name)
        return sqltext.identifier(name)

    def var(self, name: str) -> Any:
        if (name := self._qualified(name, self.variables)) not in self.variables:
            raise ValueError(unknown("variable", name, self.variables))
        self.model.variables[name] = self.variables[name]
        return _as_variable(self.variables[name])

    def not_run(self, rule: str, why: str) -> str:
        self.model.not_run[str(rule)] = str(why)
        return "null::boolean"

    def fasttext_model(self, reference: str) -> _Text:
        from glothouse.udfs.fasttext import pinning

        return self._resource(reference, pinning.pin(reference))

    def blocklist(self, folder: str, categories: Sequence[str]) -> _Text:
        from glothouse.udfs import blocklist

        return self._resource(folder, blocklist.pin(folder, categories))

    def _resource(self, reference: str, pinned: str) -> _Text:
        self.model.resources[str(reference)] = pinned
        return _Text(pinned)


def _files_read(sql: str, project: Path | None) -> dict[str, str]:
    """The checksums of the files that a query names, as in `read_csv('words.csv')`, found as DuckDB finds them."""
    found = {}
    for before, token in itertools.pairwise(sqltext.tokens(sql)):
        name = token[1:-1].replace("''", "'")
        if token[0] == "'" and before.lower() in ("(", "[", ",", "from", "join") and _DATA_FILE.search(name):
            for root in Path.cwd(), project or Path.cwd():
                if paths := sorted(glob.glob(name, root_dir=root, recursive=True)):  # noqa: PTH207 - may be absolute
                    found[name] = sqltext.fingerprint([(path, cache.checksum(root / path)) for path in paths])
                    break
    return found


def _key_audit(model: Model, unique: list[str], not_null: list[str]) -> list[Model]:
    table, checks = sqltext.identifier(model.name), []
    if unique:
        key = ", ".join(map(sqltext.identifier, unique))
        checks.append(f"select 'not unique' as fault, {key} from {table} group by {key} having count(*) > 1")
    for column in not_null:
        fault = sqltext.literal(f"{column} is null")
        shown = ", ".join(map(sqltext.identifier, unique or [column]))
        checks.append(f"select {fault} as fault, {shown} from {table} where {sqltext.identifier(column)} is null")
    if not checks:
        return []
    # A document is in one shard only. Any other key can repeat across shards.
    scope = SHARD if model.scope == SHARD and (not unique or "doc_id" in unique) else CORPUS
    sql = " union all by name ".join(f"({check})" for check in checks)
    return [Model(f"{model.name}.keys", AUDIT, scope, sql, [model.name], model.origin, "Its keys are sound.")]
