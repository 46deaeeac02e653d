"""The recipe that reports are about. What several of them need to know of it is worked out once."""

from functools import cached_property
from typing import TYPE_CHECKING

from glothouse.core.sqltext import identifier, literal
from glothouse.reports import paths, recipes
from glothouse.reports.analyses import Analysis

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


class Subject:
    def __init__(self, connection: "DuckDBPyConnection", recipe: str) -> None:
        self.connection, self.recipe = connection, recipe

    @cached_property
    def columns(self) -> recipes.Columns:
        return recipes.Columns(self.connection, self.recipe)

    @cached_property
    def notes(self) -> list[str]:
        return recipes.notes(self.connection, self.recipe)

    @cached_property
    def built_on(self) -> list[str]:
        return recipes.built_on(self.connection, self.recipe)

    @cached_property
    def sizes(self) -> str:
        """A table with the documents, bytes and words of each language."""
        is_own = f"{self.recipe}.documents" in recipes.own_models(self.connection, self.recipe)
        if "language_sizes" in self.columns and not is_own:
            return identifier(f"{self.recipe}.language_sizes")
        name, documents = identifier(f"sizes_of_{self.recipe}"), literal(identifier(f"{self.recipe}.documents"))
        self.connection.execute(f"create or replace table {name} as from language_sizes({documents})")
        return name

    @cached_property
    def has_languages(self) -> bool:
        query = f"select 1 from {identifier(self.recipe)}.documents where language is not null limit 1"
        return "documents.language" in self.columns and bool(self.connection.sql(query).fetchall())

    @cached_property
    def languages(self) -> str | None:
        """A query for the languages that it, or a recipe that it reads, has found: also of documents that it drops."""
        judges = (one for one in self.built_on if "checks.language" in recipes.Columns(self.connection, one))
        return " union all ".join(f'select doc_id, language from "{one}".checks' for one in judges) or None

    @cached_property
    def _rules(self) -> set[str]:
        query = "select name from meta.rules where recipe = ?"
        return {name for (name,) in self.connection.execute(query, [self.recipe]).fetchall()}

    def has_rule(self, name: str) -> bool:
        return not name or name in self._rules

    def is_suited_by(self, analysis: Analysis) -> bool:
        """Whether `report all` makes this report for it."""
        is_wanted = not analysis.suits or any(one in self.columns for one in analysis.suits)
        return is_wanted and analysis.needs in self.columns and self.has_rule(analysis.rule)

    def not_run(self, rule: str) -> str:
        """The sentence that says so, if the rule was not run."""
        query = "select recipe, rule, cause from meta.rules_not_run where rule = ? and list_contains(?, recipe)"
        found = self.connection.execute(query, [rule, self.built_on]).fetchall() if rule else []
        return paths.shareable(recipes.not_run(*found[0])) if found else ""
