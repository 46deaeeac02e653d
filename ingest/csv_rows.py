"""Rows from CSV or TSV, as programs and spreadsheets save them."""

import csv
import itertools
from collections import deque
from collections.abc import Iterator
from typing import Any

from glothouse.ingest import ranges, rows
from glothouse.ingest.events import MAX_DOCUMENT_BYTES, Notes, Options, Problem
from glothouse.ingest.stream import Stream

_DELIMITERS = ",;\t|"
_TITLE_LINES = 20  # a header may have so many lines above it


def read(stream: Stream, path: str, options: Options, notes: Notes) -> Iterator[rows.Row | Problem]:
    csv.field_size_limit(MAX_DOCUMENT_BYTES)
    stream.need(1 << 20)
    sample = [line.decode(errors="replace") for line in stream.buffer[: 1 << 20].splitlines(keepends=True)]
    if not any(line.strip() for line in sample):
        yield from filter(None, [stream.gap])
        return
    skipped, delimiter, header = _find_header(sample, path, options)
    dialect: dict[str, Any] = {"delimiter": delimiter, "strict": True, "skipinitialspace": _has_spaces(header)}
    if delimiter == "\t" and not _is_quoted(sample[skipped:], dialect):
        dialect["quoting"] = csv.QUOTE_NONE
    names = _distinct([name.strip() for name in header])
    problems: list[tuple[Problem, bool]] = []  # and whether a row was under way
    offsets: list[int] = []

    def lines() -> Iterator[str]:
        for item in stream.lines():
            if isinstance(item, Problem):
                problems.append((item, bool(offsets)))
                continue
            for line in item[1].splitlines(keepends=True):  # a lone CR ends a row too
                offsets.append(item[0])
                yield notes.decode(line)

    source = lines()
    deque(itertools.islice(source, skipped + 1), maxlen=0)
    reader = csv.reader(source, **dialect)
    while True:
        offsets.clear()
        problems.clear()
        line_number = skipped + reader.line_num + 2
        try:
            cells, fault = next(reader, None), ""
        except csv.Error as error:
            cells, fault = [], f"broken quotes ({error})"
        yield from (problem for problem, _ in problems)
        if cells is None:
            return
        if any(is_inside for _, is_inside in problems):
            continue
        if any(map(str.strip, cells[len(names) :])) or (any(map(str.strip, cells)) and len(cells) < len(names)):
            fault = f"{len(cells)} cells, not {len(names)},"
        elif any(map(str.strip, cells)):
            yield offsets[0], dict(zip(names, cells, strict=False))
        if fault:
            yield Problem(offsets[0] if offsets else 0, "bad_row", f"has {fault} in the row at line {line_number:,}")


def _find_header(sample: list[str], path: str, options: Options) -> tuple[int, str, list[str]]:
    """The first line, and the delimiter, that give the column of text. Empty cells at its end are dropped."""
    first: list[str] = []
    for number, line in enumerate(sample[:_TITLE_LINES]):
        is_single = not any(delimiter in line for delimiter in _DELIMITERS)
        in_order = sorted(_DELIMITERS, key=line.count, reverse=True)
        for delimiter in ("\t" if ".tsv" in path.lower() else ",",) if is_single else in_order:
            header = next(csv.reader([line[:100_000].rstrip(f"\r\n{delimiter}")], delimiter=delimiter), [])
            first, row = first or header, dict.fromkeys(name.strip().strip('"') for name in header)
            if rows.find(row, rows.text_names(options)) or ranges.columns(row):
                return number, delimiter, [name.replace('"', "") for name in header]
    raise rows.no_column(path, rows.text_names(options), first)


def _has_spaces(header: list[str]) -> bool:
    return len(header) > 1 and all(name.startswith(" ") for name in header[1:])


def _is_quoted(sample: list[str], dialect: dict[str, Any]) -> bool:
    """Much TSV has no quoting, and then a text may open with a quotation mark of its own."""
    try:
        widths = {len(cells) for cells in csv.reader(sample, **dialect) if cells}
    except csv.Error as error:
        return "end of data" in str(error) and sum(map(len, sample)) > 200_000  # the sample ends inside a cell
    return len(widths) <= 2


def _distinct(names: list[str]) -> list[str]:
    return [name if name and name not in names[:place] else f"{name}_{place + 1}" for place, name in enumerate(names)]
