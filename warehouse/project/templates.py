"""Render a model's Jinja."""

import difflib
import functools
import json
import re
import traceback
from collections.abc import Callable, Container, Mapping, Sequence
from pathlib import Path
from typing import Any

import jinja2

from glothouse.core import sqltext
from glothouse.core.errors import GlothouseError, explained, one_line, unknown
from glothouse.core.model import (
    AUDIT,
    BUCKET,
    CORPUS,
    SCOPES,
    SHARD,
    TABLE,
    VIEW,
    Model,
    Rule,
    ingested_models,
    text_tables,
)
from glothouse.core.sqltext import Text
from glothouse.project import declarations, engine, ibis_models, opt_outs, parsing, resources, rules
from glothouse.project.files import is_shipped, read_text
from glothouse.project.labels import Labels
from glothouse.project.project import Project
from glothouse.udfs import cache
from glothouse.udfs.model_files import NotDownloaded

_COLUMN_COMMENT = re.compile(r"^ {4}(?=\S)[^\n]*?(\w+),?  -- (.+)$", re.M)


def _as_variable(value: Any) -> Any:
    if isinstance(value, list):
        return [_as_variable(item) for item in value]
    if isinstance(value, dict):
        return {Text(key): _as_variable(item) for key, item in value.items()}
    return Text(value) if isinstance(value, str) else value


def _plain(value: Any) -> Any:
    """What a template hands back, as a manifest can hold it."""
    return json.loads(json.dumps(value))


def _as_sql(value: Any) -> Any:
    is_sql = isinstance(value, jinja2.Undefined) or (isinstance(value, str) and not isinstance(value, Text))
    return value if is_sql else sqltext.literal(value)


def _environment(sql_folders: Sequence[Path]) -> jinja2.Environment:
    """Compiled templates are kept in the cache, as compiling would be much of a build that has nothing to do."""

    def by_path(name: str) -> tuple[str, str, None] | None:
        return (read_text(Path(name)), name, None) if Path(name).is_absolute() else None

    loaders = jinja2.FunctionLoader(by_path), jinja2.FileSystemLoader(sql_folders, encoding="utf-8-sig")
    # Jinja puts constants through `finalize` as it compiles, so that code is part of the key.
    version = sqltext.fingerprint(jinja2.__version__, read_text(Path(__file__)), read_text(Path(sqltext.__file__)))
    compiled = jinja2.FileSystemBytecodeCache(str(cache.entry(f"templates/{version}", Path.mkdir)))
    return jinja2.Environment(
        loader=jinja2.ChoiceLoader(loaders), bytecode_cache=compiled, undefined=jinja2.StrictUndefined, finalize=_as_sql
    )


class _Library:
    """The macros of a file sql/NAME.jinja. It is compiled only if one is called."""

    def __init__(self, load: Callable[[], object]) -> None:
        self._load = functools.cache(load)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._load(), name)


class Renderer:
    def __init__(
        self, project: Project, variables: Mapping[str, Any], has_captures: bool, selection: Sequence[str] = ()
    ) -> None:
        self.selection = selection
        self.project, self.variables, self.has_captures = project, dict(variables), has_captures
        self.idle: set[tuple[str, str]] = set()  # recipe and rule, of each that a template has called not run
        self.models = ingested_models()  # and each that is rendered, once all that it reads is here
        self._ibis = ibis_models.Compiler(project, self.models)
        self._libraries = sorted({path.stem for folder in project.sql_folders for path in folder.glob("*.jinja")})
        self._jinja = _environment(project.sql_folders)

    def render(self, name: str, path: Path, kind: str = TABLE) -> list[Model]:
        """The model, then the audit that its `config()` asks for, if any."""
        source = read_text(path)
        model = Model(name, kind, origin=str(path), description=sqltext.opening_comment(source))
        recipe, key = self.project.recipes[model.recipe], name.partition(".")[2]
        model.is_own = not is_shipped(path)
        model.replaces_ours = model.is_own and key in recipe.shipped
        model.scope = SHARD if key in recipe.filters else CORPUS
        calls = _Calls(model, self, key, path)
        model.sql, model.template = self.query(calls, path), sqltext.fingerprint(sqltext.tokens(source))
        model.resources |= resources.files_read(model.sql, self.project.folder)
        model.column_descriptions = dict(_COLUMN_COMMENT.findall(source))
        if model.sql == ibis_models.WAITING:
            return [model]
        built = opt_outs.applied(model, recipe, functools.partial(self.query, calls))
        return [*built, *_key_audit(model, calls.unique, calls.not_null)]

    def query(self, calls: "_Calls", path: Path) -> str:
        """A file's query. The rules that it states are noted on the model."""
        source, names = read_text(path), calls.names()
        if path.suffix == ".py":
            query = self._ibis.query(calls.model, path, names)
            calls.model.rules += rules.stated(calls.model, "", query, calls.own_stage)
            return query
        for library in self._libraries:
            names[library] = _Library(functools.partial(self._module, library, names))
        try:
            with explained():
                rendered = self._jinja.get_template(str(path)).render(names)
        except ibis_models.NotRendered:
            return ibis_models.WAITING
        except (jinja2.TemplateError, TypeError, ValueError, ArithmeticError) as error:
            frames = traceback.extract_tb(error.__traceback__)
            line = next((frame.lineno for frame in frames if frame.filename == str(path)), 1)
            raise GlothouseError(f"{path}, line {line}: {one_line(error)}") from error
        statements = sqltext.statements(rendered)
        if len(statements) != 1:
            raise GlothouseError(f"{path} holds {len(statements)} statements. A model is one query.")
        calls.model.rules += rules.stated(calls.model, source, rendered, calls.own_stage)
        return statements[0]

    def _module(self, library: str, names: dict[str, Any]) -> object:
        return self._jinja.get_template(f"{library}.jinja").make_module(names)


class _Calls:
    """What a template can call. Each call is noted on the model."""

    def __init__(self, model: Model, renderer: Renderer, key: str, path: Path) -> None:
        self.model, self.renderer, self.variables = model, renderer, renderer.variables
        self.recipe = renderer.project.recipes[model.recipe]
        self.prefix = self.recipe.method_of(key)
        self.own_stage = rules.stage_of_filter(key) if key in self.recipe.filters else ""
        # An inherited file may call its recipe by name, and then means the one that extends it.
        self.written_for = next((one.name for one in self.recipe.folders if one in path.parents[:2]), model.recipe)
        self.stand_ins: dict[str, str] = {}
        self.unique: list[str] = []
        self.not_null: list[str] = []

    def names(self) -> dict[str, Any]:
        owners = resources.Resources(self.model), Labels(self.model, self.renderer.project, self.variables), self
        plain = {"recipe": self.model.recipe, "sql": lambda text: "" + text, "literal": sqltext.literal}
        members = ((name, getattr(owner, name)) for owner in owners for name in dir(type(owner)) if name[0] != "_")
        return plain | dict(members)

    def config(
        self, scope: str = "", materialized: str = TABLE,
        unique: str | Sequence[str] = (), not_null: str | Sequence[str] = (),
        key: str = "", step: str = "", arguments: Mapping[str, Any] = {}, text_from: str | Sequence[str] = (),
        by_document: bool = False, compressed: bool = True, only_repeats: bool = False,
    ) -> str:  # fmt: skip
        if self.stand_ins:
            return ""
        scope, steps = scope or self.model.scope, self.renderer.project.steps
        for value, allowed in (scope, SCOPES), (materialized, (TABLE, VIEW)), (step or "cluster", steps):
            if value not in allowed:
                raise ValueError(f"config() takes {' or '.join(allowed)}, not {value!r}")
        if (scope == BUCKET) != bool(key) or (scope == BUCKET and (materialized == VIEW or self.model.kind == AUDIT)):
            raise ValueError("a bucket model is a table, and only it has a key")
        self.model.scope, self.model.key, self.model.step, self.model.arguments = _plain([scope, key, step, arguments])
        self.model.kind = AUDIT if self.model.kind == AUDIT else str(materialized)
        self.model.is_by_document, self.model.is_compressed = bool(by_document), bool(compressed)
        self.model.needs_only_repeats = bool(only_repeats)
        lists = ([one] if isinstance(one, str) else list(one) for one in (unique, not_null, text_from))
        self.unique, self.not_null, sources = lists
        self.model.text_from = [self._qualified(name, self.recipe.models) for name in sources]
        return ""

    def _qualified(self, name: str, known: Container[str]) -> str:
        """In a method, a name is first looked for among the method's own."""
        owner, _, key = name.rpartition(".")
        if owner:
            return f"{self.model.recipe if owner == self.written_for else owner}.{key}"
        own = f"{self.prefix}_{key}"
        return f"{self.model.recipe}.{own if self.prefix and own in known else key}"

    def exists(self, name: str) -> bool:
        owner, _, key = self._qualified(name, self.recipe.models).partition(".")
        return owner in self.renderer.project.recipes and key in self.renderer.project.recipes[owner].models

    def ships(self, *names: str) -> bool:
        """Whether these models of the recipe are as they ship, and not the project's."""
        return all(is_shipped(self.recipe.models[name]) for name in names)

    def ref(self, name: str) -> str:
        return self._read(self._qualified(name, self.recipe.models))

    def _read(self, name: str) -> str:
        if name not in (*self.model.refs, *self.stand_ins):
            self.model.refs.append(name)
        return self.stand_ins.get(name) or sqltext.identifier(name)

    def inline(self, name: str, /, **tables: str) -> str:
        """One of the recipe's models as a subquery, in which these tables of the caller's stand in for models."""
        calls = _Calls(self.model, self.renderer, name, self.recipe.models[name])
        calls.stand_ins = {f"{self.model.recipe}.{key}": str(table) for key, table in tables.items()}
        return f"({self.renderer.query(calls, self.recipe.models[name])})"

    def var(self, name: str) -> Any:
        if (name := self._qualified(name, self.recipe.variables)) not in self.variables:
            recipe = name.partition(".")[0]
            own = [one for one in self.variables if one.startswith(f"{recipe}.")]
            close = difflib.get_close_matches(name, own, 1, 0.85)
            hint = f"Did you mean {close[0]}?" if close else f"Declare it under [vars] in models/{recipe}/recipe.toml."
            raise ValueError(f"There is no variable {name}. {hint}")
        self.model.variables[name] = self.variables[name]
        return _as_variable(self.variables[name])

    def entry(self, variable: str, key: str) -> Any:
        """Of a variable that is a table. Only the entries that are asked for count as used."""
        name = self._qualified(variable, self.recipe.variables)
        used = self.model.variables.get(name, {})
        if key not in (table := self.var(variable)):
            raise ValueError(unknown(f"entry of {variable}", key, table))
        self.model.variables[name] = used | {str(key): self.variables[name][key]}
        return table[key]

    def use(self, method: str, name: str, /, **values: Any) -> str:
        """Give the recipe another instance of a method. Returns the start of its models' names."""
        prefix, methods = "_".join(filter(None, (self.prefix, name))), self.renderer.project.methods
        if not re.fullmatch("[a-z_][a-z0-9_]*", prefix):
            raise ValueError(f"{name} needs another name: lower-case letters, digits and _")
        if method not in methods:
            raise ValueError(unknown("method", method, methods))
        declared = self.recipe.add_method(prefix, methods[method])
        for key, value in (declared | values).items():
            if key not in declared:
                raise ValueError(f"in the method {method}: {unknown('variable', key, declared)}")
            if value not in (choices := self.recipe.choices.get(f"{prefix}_{key}", [value])):
                raise ValueError(f"{key} takes {' or '.join(map(str, choices))}, not {value!r}")
            self.variables[f"{self.model.recipe}.{prefix}_{key}"] = _plain(value)
        return f"{self.model.recipe}.{prefix}_"

    def earlier(self, **types: str) -> str:
        """The rows that this SQL gave for the shard when its inputs were others, as long as those are stored."""
        if (self.model.scope, self.model.kind) != (SHARD, TABLE):
            raise ValueError("earlier() is for tables with scope='shard'")
        self.model.reads_earlier = True
        columns = ", ".join(f"null::{kind} as {sqltext.identifier(name)}" for name, kind in types.items())
        return f"(from {engine.EARLIER} union all by name select {columns} where false)"

    def in_parts(self, caller: Callable[[], str]) -> str:
        """A subquery that may run on any groups of shards, whose rows are then put together."""
        if len(queries := sqltext.statements(caller())) != 1:
            raise ValueError("in_parts() takes one query")
        self.model.parts.append(queries[0])
        return f"({queries[0]})"

    def is_row_wise(self, query: str) -> bool:
        return parsing.is_row_wise(query)

    def own_end_token(self, tokenizer: str) -> Text:
        from glothouse.udfs.web import tokenizer_files

        try:
            return Text(tokenizer_files.own_end_token(tokenizer))
        except NotDownloaded:  # in a dry run
            return Text(resources.NOT_DOWNLOADED)

    def has_captures(self) -> bool:
        """Whether raw.captures has any rows. What does not read it then needs no second pass over the shards."""
        self.model.awaits_captures = not self.renderer.has_captures
        return self.renderer.has_captures

    def selected_texts(self) -> list[str]:
        """The tables in which the texts of the selected recipes' documents arise. If there are none, those read."""
        wanted = (choice if "." in choice else f"{choice}.documents" for choice in self.renderer.selection)
        names = [name for name in wanted if name.endswith(".documents") and self.exists(name)] or ["raw.documents"]
        tables = sorted({table for name in names for table in text_tables(name, self.renderer.models)})
        if waiting := [name for name in tables if name not in self.renderer.models]:
            self.model.refs += waiting
            raise ibis_models.NotRendered
        return tables

    def own_text_sources(self) -> dict[str, list[str]]:
        """The project's models, each with its `text_from`."""
        return {one.name: one.text_from for one in self.renderer.models.values() if one.is_own}

    def fail(self, message: str) -> None:
        raise ValueError(message)

    def filters(self) -> dict[str, str]:
        """The recipe's filters that are in force, in order, with the stage of each."""
        if "filters" in self.recipe.variables and self.recipe.filters:
            self.var(f"{self.model.recipe}.filters")
        return {name: rules.stage_of_filter(name) for name in rules.filters(self.recipe, self.variables)}

    def stage(self, name: str) -> str:
        if not re.fullmatch(r"\w+", name):
            raise ValueError(f"the stage {name} needs another name: letters, digits and _")
        return declarations.stage_marker(name)

    def reason(self, name: str, sentence: str) -> str:
        """State a reason that no rule macro gives."""
        self.model.rules.append(Rule(self.model.recipe, str(name), str(name), str(sentence)))
        return ""

    def not_run(self, rule: str, why: str) -> str:
        self.renderer.idle.add((self.model.recipe, str(rule)))
        return resources.Resources(self.model).not_run(rule, why)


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
    return [
        Model(f"{model.name}.keys", AUDIT, scope, sql, [model.name], model.origin, description="Its keys are sound.")
    ]
