"""Count and list a recipe's documents. What that takes of each is read once, into temporary tables."""

import functools
from typing import Any, Literal, NamedTuple

from glothouse.core.errors import UsageError, unknown
from glothouse.core.manifest import Manifest
from glothouse.reading import marks
from glothouse.reading.connection import open_version
from glothouse.reading.inspection import bounds
from glothouse.reading.inspection.selection import NONE, Selection
from glothouse.reading.inspection.version import Row, Sql, Version
from glothouse.reading.search import Found, Search
from glothouse.reports import recipes
from glothouse.storage.store import Store
from glothouse.udfs.language_tags import language_tag

Grouping = Literal["language", "site", "collection"]
Order = Literal["shuffled", "read", "lowest", "highest"]
_MOST_LANGUAGES = 5000  # an input's field of that name may hold anything


class Overview(NamedTuple):
    totals: Row
    funnel: list[Row]
    rules: list[Row]


class Inspection(Version):
    """One version, open for questions. Only one thread may ask at a time."""

    def __init__(self, store: Store, manifest: Manifest) -> None:
        super().__init__(open_version(store, manifest, lists_columns=True), manifest)
        self.store = store
        self._corpora: dict[str, Corpus] = {}
        self._searches: dict[str, Search] = {}

    def corpus(self, recipe: str) -> "Corpus":
        if recipe not in self.recipes:
            raise unknown("recipe", recipe, self.recipes)
        if recipe not in self._corpora:
            self._corpora[recipe] = Corpus(self, recipe)
        return self._corpora[recipe]

    def search(self, recipe: str) -> Search:
        if recipe not in self._searches:
            self._searches[recipe] = Search(self.connection, recipe)
        return self._searches[recipe]


class Corpus:
    def __init__(self, version: Inspection, recipe: str) -> None:
        self.version, self.recipe = version, recipe
        self.bounds = bounds.of_recipe(version, recipe)
        self._spreads: dict[str, Row] = {}
        self._bounded_languages = functools.cache(functools.partial(bounds.bounded_languages, version))
        # Each rule that can be tuned, with the recipe that states it: this one, or a source.
        self.tunable = {rule: name for name in version.sources(recipe) for rule in bounds.of_recipe(version, name)}
        self.rules = {rule.name: rule for rule in version.manifest.rules if rule.recipe == recipe}

    @functools.cached_property
    def _fates(self) -> Sql:
        version, recipe = self.version, self.recipe
        tables = (one.variable for sides in self.bounds.values() for one in sides.values() if one.column)
        key = next((bounds.key_of(version, table) for table in tables), "language")
        stored = [one for one in version.stored_under(recipe, "doc_id", key) if not version.has(one, "line_no")]
        farthest = {name.partition(".")[0]: name for name in stored}  # of each recipe, which has the most documents
        return version.kept(
            f"fates of {recipe}", "fates", missing=NONE, pages=version.kept("pages", "pages", missing=NONE), key=key,
            verdicts=version.verdicts(recipe), has_duplicates=self.has_duplicates,
            with_language=[one for one in (f"{recipe}.documents", *farthest.values()) if version.has(one, key)],
        )  # fmt: skip

    @functools.cached_property
    def _reasons(self) -> Sql:
        return self.version.kept(f"reasons of {self.recipe}", "reasons", recipe=self.recipe, fates=self._fates)

    @functools.cached_property
    def languages(self) -> list[str]:
        return sorted(row["name"] for row in self.groups(Selection(), "language", _MOST_LANGUAGES))

    def in_own_terms(self, selection: Selection) -> Selection:
        """One recipe's `en` is another's `eng_Latn`."""
        if selection.language is None or selection.language in self.languages:
            return selection
        same = (one for one in self.languages if language_tag(one) == language_tag(selection.language))
        return selection.but(language=next(same, selection.language))

    @functools.cached_property
    def reasons(self) -> list[str]:
        """Those that some document has."""
        return [row["name"] for row in self.overview(Selection()).rules if row["fails"]]

    @property
    def has_duplicates(self) -> bool:
        return self.version.has(f"{self.recipe}.verdicts", "duplicate_of")

    def load(self) -> None:
        """Read now what the first questions would wait for."""
        _ = self.reasons, self.languages, self.bounds and self._values
        if (search := self.version.search(self.recipe)).is_indexed:
            search.find(self.recipe).page(1)

    @functools.cached_property
    def _values(self) -> Sql:
        sources = list(map(self.version.decisive_checks, self.version.checking(self.recipe)))
        return self.version.kept(f"values of {self.recipe}", "values", sources=sources, rules=list(self.bounds))

    def bound(self, selection: Selection) -> bounds.Bound:
        """On the side that is asked for, or else on the first that the rule names."""
        if selection.rule not in self.bounds:
            raise unknown("rule with a bound", str(selection.rule), self.bounds)
        sides = self.bounds[selection.rule]
        if selection.side and selection.side not in sides:
            raise UsageError(f"The rule {selection.rule} has no {selection.side}imum.")
        return sides[selection.side or next(iter(sides))]

    def takes_bound(self, bound: bounds.Bound, language: str) -> bool:
        """Whether a language is one of the corpus, for which the bound's table has a row or a default."""
        bounded = self._bounded_languages(bound)
        return language != NONE and language in self.languages and (not bounded or language in bounded)

    def _tables(self, selection: Selection) -> dict[str, Any]:
        """What selected.sql reads."""
        version = self.version
        tables: dict[str, Any] = {"recipe": self.recipe, "wanted": selection, "fates": self._fates}
        tables["marks"] = version.kept("marked", "marks", marks.stamp(version.store))
        if selection.rule:
            bound, cutoff = self.bound(selection), selection.cutoff
            tables["measured"] = version.kept(
                "measured", "measured", values=self._values, fates=self._fates, rule=bound.rule,
                languages=self._bounded_languages(bound),
            )  # fmt: skip
            tables["side"] = bound.side
            tables["cutoff"] = None if cutoff is None else bounds.as_compared(bound, bound.settable(cutoff))
        if selection.url:
            tables["with_url"] = version.kept("with_url", "with_url", part=selection.url)
        if selection.stage:
            tables["stage_reasons"] = self._stage(selection.stage)["reasons"]
        if selection.after:
            tables["earlier_reasons"] = self._stage(selection.after)["reasons_so_far"]
        if selection.phrase:
            version.connection.register("hits", self._searched(selection).find(selection.phrase).hits)
        return tables

    def _stage(self, name: str) -> Row:
        stages = {row["stage"]: row for row in self.version.rows("stages", reasons=self._reasons)}
        if name not in stages:
            raise unknown("stage", name, stages)
        return stages[name]

    def spread(self, rule: str) -> Row:
        """Where its values lie."""
        if rule not in self._spreads:
            self._spreads[rule] = self.ask("spread", Selection(rule=rule))[0]
        return self._spreads[rule]

    def ask(self, query: str, selection: Selection, **values: Any) -> list[Row]:
        """The rows of a query on the selected documents."""
        return self.version.rows(query, **self._tables(selection), **values)

    def _searched(self, selection: Selection) -> Search:
        return self.version.search("raw" if selection.as_read else self.recipe)

    def _ids(self, selection: Selection) -> Any:
        return self.version.column("ids", **self._tables(selection))

    def found(self, selection: Selection) -> Found:
        """The matches of its phrase in the selected documents."""
        found = self._searched(selection).find(selection.phrase or "")
        if selection == Selection(selection.phrase, selection.as_read):
            return found
        return found.among(self._ids(selection))

    def overview(self, selection: Selection) -> Overview:
        tables = self._tables(selection)
        outcomes = self.version.kept("outcomes", "outcomes", marks.stamp(self.version.store), **tables)
        totals, funnel, rules = (
            self.version.rows(query, outcomes=outcomes, reasons=self._reasons)
            for query in ("totals", "funnel", "rules")
        )
        return Overview(totals[0], funnel, rules)

    def count(self, selection: Selection) -> Row:
        """Its documents, the kept ones, and those that were taken down, which no list shows."""
        return self.ask("count", selection)[0]

    def groups(
        self, selection: Selection, by: Grouping, most: int, offset: int = 0, order: str = "documents"
    ) -> list[Row]:
        """Each with its documents, kept and dropped, and with the number of all groups."""
        if order not in (orders := ("documents", "kept", "dropped", "name")):
            raise unknown("order", order, orders)
        return self.ask("groups", selection, by=by, most=most, offset=offset, order=order)

    def clusters(self, selection: Selection, most: int, offset: int = 0) -> list[Row]:
        """Those with a duplicate among the selected documents, the largest first."""
        return self.described(self.ask("clusters", selection, most=most, offset=offset))

    def documents(self, selection: Selection, most: int, offset: int = 0, order: Order = "shuffled") -> list[Row]:
        return self.described(self.ask("documents", selection, most=most, offset=offset, order=order))

    def words(self, selection: Selection, n: int, sample: int) -> list[Row]:
        """A phrase's collocates, or else the commonest n-grams of the selected documents."""
        if selection.phrase:
            return list(self.found(selection).collocates(sample=sample).to_pylist())
        return list(self._searched(selection).ngrams(n, sample=sample, among=self._ids(selection)).to_pylist())

    def notes(self) -> list[str]:
        return recipes.notes(self.version.connection, self.recipe)

    def settings(self) -> list[Row]:
        return self.version.rows("settings", recipe=self.recipe)

    def with_similarity(self, rows: list[Row]) -> list[Row]:
        """Rows with a doc_id, each with how its duplicate was found, if the recipe says."""
        if not (rows and self.version.has(f"{self.recipe}.verdicts", "method", "similarity")):
            return rows
        found = self.version.rows("similarities", recipe=self.recipe, ids=[row["doc_id"] for row in rows])
        by_id = {row["doc_id"]: row for row in found}
        return [row | by_id[row["doc_id"]] for row in rows]

    def described(self, rows: list[Row]) -> list[Row]:
        """Rows with a doc_id, each with that document's verdict, mark, URL and opening."""
        if not rows:
            return []
        known = {row["doc_id"]: row for row in self.ask("described", Selection(), ids=[row["doc_id"] for row in rows])}
        return [known[row["doc_id"]] | row for row in rows if row["doc_id"] in known]
