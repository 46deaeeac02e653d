"""Two things to compare, each a version and perhaps one of its recipes, and what became of their documents."""

import functools
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from glothouse.core import sqltext
from glothouse.core.errors import ReportError, UsageError, unknown
from glothouse.core.manifest import Manifest
from glothouse.core.model import AUDIT, Model, upstream
from glothouse.core.sqltext import identifier, literal
from glothouse.planning import changes
from glothouse.project.files import SHIPPED_SQL
from glothouse.reading import sharing
from glothouse.reading.connection import naming_damage, open_version
from glothouse.reports import privacy, recipes
from glothouse.storage.store import Store
from glothouse.takedowns import hiding

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


@dataclass
class Side:
    store: Store
    manifest: Manifest
    recipe: str | None

    @functools.cached_property
    def connection(self) -> "DuckDBPyConnection":
        with naming_damage(self.store, self.manifest):
            return open_version(self.store, self.manifest, "report_rules")

    def has(self, recipe: str) -> bool:
        return all(f"{recipe}.{table}" in self.manifest.models for table in ("verdicts", "documents"))

    def models(self) -> dict[str, Model]:
        """All of them, or the recipe's with those that they read."""
        models = self.manifest.models
        own = [name for name, model in models.items() if model.kind != AUDIT and self.recipe in (None, model.recipe)]
        return {model.name: model for model in upstream(models, own, lambda _: True)}


class Comparison:
    def __init__(self, store: Store, first: str, second: str, only: str | None, at: str | None) -> None:
        self.before, self.after = (_side(store, name, at) for name in (first, second))
        if only and (self.before.recipe or self.after.recipe):
            raise UsageError("Name the recipes in A and B, or with --recipe, not both.")
        if at and any(":" in name or _is_version(store, name) for name in (first, second)):
            raise UsageError("--at goes with the names of two recipes. Leave it out, or write VERSION:RECIPE.")
        self.before.recipe = self.before.recipe or self.after.recipe or only
        self.after.recipe = self.after.recipe or self.before.recipe

    @property
    def is_of_two_recipes(self) -> bool:
        return self.before.recipe != self.after.recipe

    def input_changes(self) -> list[tuple[str, str]]:
        return list(changes.file_changes(*(side.store.inputs(side.manifest) for side in (self.before, self.after))))

    def model_changes(self) -> Iterator[tuple[str, list[str]]]:
        if self.is_of_two_recipes:
            return
        old, new = self.before.manifest.models, self.after.manifest.models
        for name, model in self.after.models().items():
            if causes := changes.own_changes(old.get(name), model):
                yield name, causes
        yield from ((name, ["gone"]) for name in self.before.models() if name not in new)

    def pairs(self) -> list[tuple[str, str]]:
        """The recipe on each side, for each comparison of documents."""
        before, after = self.before, self.after
        if not after.recipe:
            both = (one for one in recipes.having(after.connection, "verdicts") if before.has(one) and after.has(one))
            return [(one, one) for one in both]
        old, new = (recipes.choose(side.connection, side.recipe) for side in (before, after))
        if self.is_of_two_recipes and not (before.has(old) and after.has(new)):
            raise ReportError(f"{new if before.has(old) else old} has no table of verdicts, which a comparison needs.")
        return [(old, new)] if before.has(old) and after.has(new) else []

    def compare(self, old: str, new: str) -> dict[str, int]:
        """Give the later side's connection the tables of sql/diff.sql. Returns the documents by kind of change."""
        connection, hashed = self._guarded, self._hashed(old, new)
        with tempfile.TemporaryDirectory() as folder:
            for side, recipe, name in (self.before, old, "before"), (self.after, new, "after"):
                path = Path(folder, f"{name}.parquet")
                side.connection.sql(f"from document_fates({literal(identifier(recipe))}, {hashed})").to_parquet(
                    str(path)
                )
                source = sqltext.read_parquet(literal(sqltext.exact_path(path)))
                connection.execute(f"create or replace temp view version_{name} as {source}")
            connection.execute(
                f"create or replace temp view withheld_languages as {hiding.languages(self.after.store)}"
            )
            connection.execute((SHIPPED_SQL / "diff.sql").read_text())
        return dict(connection.sql("from change_counts").fetchall())

    @functools.cached_property
    def _guarded(self) -> "DuckDBPyConnection":
        """The later side's connection, once each side redacts what either does."""
        for side, other in (self.before, self.after), (self.after, self.before):
            privacy.guard_quotes(side.connection, side.manifest, other.manifest)
            sharing.note_blocklisted(side.connection)
        return self.after.connection

    def _hashed(self, old: str, new: str) -> str:
        """The arguments that spare reading text. If shards only came or only went, no document has a new id."""
        fewer, more = sorted((set(side.manifest.shards) for side in (self.before, self.after)), key=len)
        first, second = self.before.manifest.models[f"{old}.documents"], self.after.manifest.models[f"{new}.documents"]
        has_same_text = fewer <= more and first.fingerprint == second.fingerprint
        return f"hashes_input := {not fewer <= more}, hashes_text := {not has_same_text}"


def _is_version(store: Store, name: str) -> bool:
    return name.isdecimal() or name in store.tags()


def _side(store: Store, name: str, at: str | None) -> Side:
    """A tag comes before a recipe of the same name."""
    version, _, recipe = name.partition(":")
    if recipe or _is_version(store, version):
        return Side(store, store.manifest(version or None), recipe or None)
    manifest = store.manifest(at)
    if name not in (built := {model.recipe for model in manifest.models.values()} - {"raw"}):
        raise unknown("version", name, [*map(str, store.versions()), *store.tags(), *built])
    return Side(store, manifest, name)
