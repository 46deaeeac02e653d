"""What a takedown did: for the command to print, and for the warehouse to keep. It quotes no page."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from glothouse.reports import escapes
from glothouse.reports.names import plural
from glothouse.reports.tables import text_table
from glothouse.storage import ledger
from glothouse.storage.store import Store
from glothouse.takedowns.exports import Export

TAKEDOWN, PURGE, UNDO = "Takedown", "Takedown and purge", "Undo"
_MOST_IDS = 5
_FOLDER = f"{ledger.FOLDER}/receipts"


class Match(NamedTuple):
    target: str
    kind: str
    doc_ids: list[int]


class InVersion(NamedTuple):
    version: int
    tags: list[str]
    documents: int


class InExport(NamedTuple):
    export: Export
    documents: int  # that match
    unknown: int  # documents that the warehouse no longer has, and so could not compare


@dataclass(frozen=True)
class Receipt:
    number: int
    path: str  # where it is kept
    action: str
    created: str
    reason: str
    matches: Sequence[Match] = ()
    versions: Sequence[InVersion] = ()
    exports: Sequence[InExport] = ()
    inputs: Sequence[tuple[str, bool]] = ()  # the files that the pages came from, and whether each is still there
    joined: int = 0  # other documents that hold their text
    duplicates: int = 0  # documents that were dropped in their favour
    stored: int = 0  # those of the documents that a shard still holds
    rewritten: Sequence[str] = ()  # by a purge
    erased: int = 0  # of an undo: documents that a purge has made unrecoverable
    was_purged: bool = False  # of an undo: so matching pages of later crawls were not stored either
    still_withheld: int = 0  # of an undo: documents that another request matches

    @property
    def documents(self) -> int:
        return len({doc_id for match in self.matches for doc_id in match.doc_ids})

    def text(self, most: int | None = None) -> str:
        """`most` is the most rows of a table."""
        lines = [
            f"Receipt {self.number}: {self.action}, {self.created}",
            *[f"Reason: {self.reason}"] * bool(self.reason),
        ]
        parts = [
            _lines(lines),
            *self._tables(most),
            _lines(self._undone() if self.action == UNDO else self._taken_down()),
        ]
        return "\n".join(parts)

    def _tables(self, most: int | None) -> Iterator[str]:
        def table(columns: list[str], rows: list[list[str]]) -> Iterator[str]:
            if rows:
                more = f"… and {len(rows) - (most or 0):,} more, in the receipt that is kept.\n"
                yield "".join(text_table(columns, rows[:most])) + more * (len(rows[:most]) < len(rows))

        shown = _MOST_IDS if most else None
        yield from table(
            ["Target", "Kind", ">Documents", "doc_id"],
            [
                [target, kind, f"{len(ids):,}", " ".join([*map(str, ids[:shown]), *["…"] * (ids[:shown] != ids)])]
                for target, kind, ids in self.matches
            ],
        )
        yield from table(
            [">Version", "Tags", ">Documents"],
            [[str(version), ", ".join(tags), f"{count:,}"] for version, tags, count in self.versions],
        )
        yield from table(
            ["Recipe", ">Version", "Written", ">Documents", "Export to replace"],
            [
                [one.recipe, str(one.version), one.created, f"{count:,}", one.folder]
                for one, count, _ in self.exports
                if count
            ],
        )
        if self.action == PURGE:
            yield from table(
                ["Input file that still holds the text"], [[path] for path, is_there in self.inputs if is_there]
            )

    def _taken_down(self) -> Iterator[str]:
        later = "to crawls that are added later"
        if not self.documents:
            yield f"Nothing matched. The request is kept, and applies {later}."
        else:
            yield f"Withheld {plural(self.documents, 'document')} from every version. The request also applies {later}."
            if unmatched := sum(not match.doc_ids for match in self.matches):
                yield f"Nothing matched {plural(unmatched, 'target')} of {len(self.matches):,}."
        if self.joined:
            yield f"Also withheld {plural(self.joined, 'document')} from tables that had copied such a page into them."
        if self.duplicates:
            yield (
                f"{plural(self.duplicates, 'duplicate')} of them will stay out of the recipes that dropped them. Other "
                "recipes and raw.documents keep a copy under another URL until it is taken down too."
            )
        if self.documents and not any(one.documents for one in self.exports):
            yield "No recorded export held them."
        for export, _, unknown in self.exports:
            if unknown:
                gone = plural(unknown, "document")
                yield f"Check the export {export.folder} yourself: it has {gone} that the warehouse no longer has."
        if self.action == PURGE and self.documents:
            yield f"Erased the text from the warehouse, rewriting {plural(len(self.rewritten), 'file')}."
            yield from (f"The input {path} is no longer there." for path, is_there in self.inputs if not is_there)
        elif self.stored:
            which = "" if self.stored == self.documents else f" of {plural(self.stored, 'document')}"
            yield f"The text{which} is hidden, but still stored. To erase it, add --purge."
        elif self.documents:
            yield "The text was erased earlier. If that was a purge which did not finish, add --purge."

    def _undone(self) -> Iterator[str]:
        restored = self.documents - self.erased - self.still_withheld
        yield f"Lifted {plural(len(self.matches), 'request')}, and restored {plural(restored, 'document')}."
        if self.still_withheld:
            yield f"Another request still withholds {plural(self.still_withheld, 'document')}."
        if self.erased:
            yield f"A purge has made {plural(self.erased, 'document')} unrecoverable: no version has the text any more."
            for path in (path for path, is_there in self.inputs if is_there):
                yield f"To read {path} again, name it in a build with another --collection."
        if self.was_purged:
            yield "Pages that matched in crawls read since the purge were never stored, and do not come back."


def _lines(lines: Iterable[str]) -> str:
    return "".join(f"{escapes.terminal(line)}\n" for line in lines)


def blank(store: Store, action: str, reason: str) -> Receipt:
    """The next one. Needs the ledger's lock."""
    taken = (int(name[:-4]) for name in store.files.listing(_FOLDER) if re.fullmatch(r"[0-9]+\.txt", name))
    number = max(taken, default=0) + 1
    return Receipt(number, store.files.address(_key(number)), action, ledger.now(), reason)


def keep(store: Store, receipt: Receipt) -> None:
    store.files.write(_key(receipt.number), receipt.text().encode())


def _key(number: int) -> str:
    return f"{_FOLDER}/{number}.txt"
