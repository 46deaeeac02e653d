"""Gather the records of input files into slices of bounded size, and finish those into tables."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, groupby, islice
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from glothouse.ingest import lines
from glothouse.ingest.events import (
    MAX_DOCUMENT_LINES,
    Capture,
    Document,
    Documents,
    Event,
    Notes,
    Options,
    Problem,
    Skipped,
    as_bytes,
    is_too_large,
    is_truncated,
    too_large,
)
from glothouse.ingest.extraction import pages

SLICE_COST = 96 << 20  # about the bytes that a slice takes in memory
_BATCH_COST = 1 << 20
_BATCHES_OF_PAGES = 8  # that are joined, as their text is a small part of them
_LINE_COST, _DOCUMENT_COST = 16, 400

_READ = {
    "source_offset": pa.int64(),
    "payload": pa.string(),
    **dict.fromkeys(["url", "date", "header", "title"], pa.string()),
    "status": pa.int32(),
    **dict.fromkeys(["media_type", "fields", "failure", "extractor"], pa.string()),
    **dict.fromkeys(["http_headers", "marks", "licence_marks", "published"], pa.string()),
}
_PLACE = {
    "doc_id": pa.int64(),
    "collection": pa.string(),
    "batch": pa.int32(),
    "source_file": pa.string(),
    "position": pa.int64(),
}
RECORDS = pa.schema(
    {name: kind for name, kind in (_PLACE | _READ).items() if name != "payload"}
    | {"lines": lines.LINES, "line_ends": lines.LINE_ENDS}
)
PROBLEMS = pa.schema({"path": pa.string(), "offset": pa.int64(), "kind": pa.string(), "message": pa.string()})
CAPTURES = pa.schema(
    {"source_file": pa.string(), "collection": pa.string(), "batch": pa.int32(), "source_offset": pa.int64()}
    | {"url": pa.string(), "date": pa.string(), "status": pa.int32(), "location": pa.string(), "text": pa.string()}
)


class Run(NamedTuple):
    """Documents that follow one another in a file."""

    place: tuple[int, str, int, str, int]  # the first one's values of _PLACE
    documents: list[Document] | Documents


@dataclass
class Source:
    """An input file, and what has been read of it."""

    path: str
    collection: str
    batch: int
    first_doc_id: int
    options: Options = Options()  # noqa: RUF009 - immutable
    notes: Notes = field(default_factory=Notes)
    documents: int = 0
    truncated: int = 0  # of those
    problems: int = 0
    first_problem: str | None = None
    skipped: Counter[str] = field(default_factory=Counter)
    captures: int = 0
    slices: dict[int, int] = field(default_factory=dict)  # those that hold any of it, with its documents before each
    capture_slices: set[int] = field(default_factory=set)


@dataclass
class Slice:
    number: int
    batches: list["pa.RecordBatch | list[Run]"] = field(default_factory=list)  # lists await extraction
    problems: list[dict[str, Any]] = field(default_factory=list)
    captures: list[dict[str, Any]] = field(default_factory=list)
    cost: int = 0
    extract_seconds: float = 0
    is_last: bool = False


def cut(files: Iterable[tuple[Source, Iterable[Event | Documents]]]) -> Iterator[Slice]:
    """Slices of the files' records, at least one. Counts are kept in each Source."""
    current = Slice(0)
    waiting: list[Run] = []
    waiting_cost = 0
    for source, events in files:
        for event in events:
            if isinstance(event, Skipped):
                source.skipped[event.kind] += 1
                continue
            is_split = isinstance(event, Documents) and bool(event.lines)  # then it is a batch by itself
            if waiting_cost >= _BATCH_COST or is_split:
                _close_batch(waiting, current)
                waiting_cost = 0
                if current.cost >= SLICE_COST:
                    yield current
                    current = Slice(current.number + 1)
            if current.number not in source.slices:
                source.slices[current.number] = source.documents
                current.extract_seconds = max(current.extract_seconds, source.options.extract_seconds)
            waiting_cost += _DOCUMENT_COST * (len(event) if isinstance(event, Documents) else 1)
            if isinstance(event, Problem):
                _note_problem(event, source, current)
            elif isinstance(event, Capture):
                _note_capture(event, source, current)
                waiting_cost += len(event.text or "")
            elif isinstance(event, Documents):
                waiting.append(Run(_next_place(source), event))
                source.documents += len(event)
                waiting_cost += _BATCH_COST if is_split else event.size()
            elif len(event.payload) > MAX_DOCUMENT_LINES and is_too_large(event.payload):
                _note_problem(too_large(event.source_offset), source, current)
            else:
                _note_document(event, source, waiting)
                waiting_cost += len(event.payload) + len(event.fields or event.header or "")
    _close_batch(waiting, current)
    current.is_last = True
    yield current


def _next_place(source: Source) -> tuple[int, str, int, str, int]:
    return source.first_doc_id + source.documents, source.collection, source.batch, source.path, source.documents


def _note_document(document: Document, source: Source, waiting: list[Run]) -> None:
    if source.documents and waiting and isinstance(earlier := waiting[-1].documents, list):
        earlier.append(document)
    else:
        waiting.append(Run(_next_place(source), [document]))
    source.documents += 1
    source.truncated += is_truncated(document)


def _note_problem(problem: Problem, source: Source, into: Slice) -> None:
    into.problems.append({"path": source.path, **problem._asdict()})
    into.cost += _DOCUMENT_COST
    source.problems += 1
    source.first_problem = source.first_problem or problem.message


def _note_capture(capture: Capture, source: Source, into: Slice) -> None:
    place = {"source_file": source.path, "collection": source.collection, "batch": source.batch}
    into.captures.append(place | capture._asdict())
    into.cost += _DOCUMENT_COST + len(capture.text or "")
    source.captures += 1
    source.capture_slices.add(into.number)


def _close_batch(runs: list[Run], into: Slice) -> None:
    into.cost += _DOCUMENT_COST * sum(len(run.documents) for run in runs)
    if any(one.extractor for run in runs if isinstance(run.documents, list) for one in run.documents):
        into.batches.append(list(runs))
        into.cost += sum(len(one.payload) for run in runs for one in run.documents)
    elif runs:
        into.batches.append(batch := _tabulated(runs))
        into.cost += batch.nbytes + _LINE_COST * len(batch["lines"].values)
    runs.clear()


def _tabulated(runs: list[Run]) -> pa.RecordBatch:
    size, first = sum(len(run.documents) for run in runs), runs[0].documents
    split, values = (
        (first.lines, first.columns) if isinstance(first, Documents) and first.lines else (None, _joined(runs))
    )
    columns = {name: _column(values.get(name, []), size, kind) for name, kind in _READ.items()}
    texts = columns.pop("payload")
    return pa.record_batch([*_places(runs), *columns.values(), *(split or lines.split(texts))], schema=RECORDS)


def _joined(runs: list[Run]) -> dict[str, Any]:
    """A column ends with the last run that has it."""
    values: dict[str, list[Any]] = defaultdict(list)
    size = 0
    for _, found in runs:
        own = found.columns if isinstance(found, Documents) else dict(zip(_READ, zip(*found, strict=True), strict=True))
        for name, column in own.items():
            values[name] += [None] * (size - len(values[name]))
            values[name] += column
        size += len(found)
    return values


def _places(runs: list[Run]) -> list[pa.Array]:
    counts = np.array([len(run.documents) for run in runs])
    owners = np.repeat(np.arange(len(runs)), counts)
    within = np.arange(len(owners)) - (counts.cumsum() - counts)[owners]
    doc_ids, *labels, positions = map(pa.array, zip(*(run.place for run in runs), strict=True), _PLACE.values())
    doc_ids, positions = (pa.array(firsts.to_numpy()[owners] + within) for firsts in (doc_ids, positions))
    return [doc_ids, *(label.take(owners) for label in labels), positions]


def _column(values: list[Any] | np.ndarray, size: int, kind: pa.DataType) -> pa.Array:
    """Nulls make up the size."""
    if isinstance(values, np.ndarray):
        return pa.array(values, kind)
    if not values or (values[0] is None and values.count(None) == len(values)):
        return pa.nulls(size, kind)
    values += [None] * (size - len(values))
    try:  # Arrow checks UTF-8 more quickly than Python does
        if isinstance(values[0], int | str | None):
            return pa.array(values, kind)
        return pa.array(values, pa.binary()).cast(kind)
    except pa.ArrowInvalid:
        return pa.array([one if isinstance(one, str) else one.decode(errors="replace") for one in values], kind)


def finish(unfinished: Slice) -> tuple[pa.Table, pa.Table]:
    """The slice's records and its problems. Extraction, which is slow, waits for this so that it can be shared out."""
    extraction = pages.Extraction(unfinished.extract_seconds)
    batches: list[pa.RecordBatch] = []
    for kind, alike in groupby(unfinished.batches, type):
        while some := list(islice(alike, _BATCHES_OF_PAGES)):
            batches += [_extracted(list(chain(*some)), extraction)] if kind is list else some
    return pa.Table.from_batches(batches, RECORDS), pa.Table.from_pylist(unfinished.problems, PROBLEMS)


def _extracted(runs: list[Run], extraction: pages.Extraction) -> pa.RecordBatch:
    documents = iter(extraction.apply([_with_marks(one) for run in runs for one in run.documents]))
    return _tabulated([Run(place, list(islice(documents, len(own)))) for place, own in runs])


def _with_marks(document: Document) -> Document:
    """Read from the HTML before an extractor sees it, so that all of them give the same."""
    if not document.extractor:
        return document
    from glothouse.ingest import licences, marks

    page = as_bytes(document.payload)
    return document._replace(payload=page, marks=marks.for_crawlers(page), licence_marks=licences.marks(page))
