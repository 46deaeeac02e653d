"""Bring the list of input files up to date: new files, changed ones, and twins."""

import dataclasses
import hashlib
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from glothouse.errors import GlothouseError, UsageError
from glothouse.ingest import READER_VERSION, paths
from glothouse.ingest.events import InputError
from glothouse.manifest import Input
from glothouse.udfs import cache

DEFAULT_COLLECTION = "default"
_WORTH_REMEMBERING = 64 << 20  # checksums of larger files survive an interrupted build


def find(given: Iterable[str | Path], warehouse: Path) -> list[paths.Found]:
    try:
        found = [one for name in given for one in paths.expand(str(name), warehouse)]
    except InputError as error:
        raise UsageError(str(error)) from error
    return list({one.path: one for one in sorted(found)}.values())


def without(held: Sequence[Input], names: Sequence[str]) -> list[Input]:
    """Leave out files by path, folder, glob or collection."""
    gone: set[str] = set()
    for name in names:
        full = os.path.abspath(Path(name).expanduser())  # noqa: PTH100 - as `paths` does
        matches = {
            one.path
            for one in held
            if name in (one.collection, one.path) or one.path == full or one.path.startswith(full + os.sep)
        } or {one.path for one in held if Path(one.path).match(full)}
        if not matches:
            raise UsageError(f"The warehouse holds no file or collection {name}. See raw.files.")
        gone |= matches
    return [one for one in held if one.path not in gone and one.duplicate_of not in gone]


def stamp(path: str) -> tuple[int, str]:
    stat = os.stat(path)  # noqa: PTH116 - pathlib takes five times as long, for each of many files
    return stat.st_size, f"{stat.st_mtime_ns}-{stat.st_ctime_ns}"


def unread(one: Input, **changes: Any) -> Input:
    return Input(one.path, one.collection, one.batch, one.options, one.size, one.stamp, one.checksum, **changes)


def refresh(
    held: Sequence[Input], found: Sequence[paths.Found], collection: str | None, options: Mapping[str, Any],
    jobs: int, advance: Callable[[int], object],
) -> list[Input]:  # fmt: skip
    """All inputs in order of arrival. Those whose `reader` is 0 and that are no twins must be read."""
    inputs = {one.path: dataclasses.replace(one) for one in held}
    batch = max((one.batch for one in held), default=0) + 1
    for path, _ in found:
        one = inputs.setdefault(path, Input(path, collection or DEFAULT_COLLECTION, batch))
        wanted = collection or one.collection, {**one.options, **options}
        if wanted != (one.collection, one.options):
            one.collection, one.options = wanted
            inputs[path] = unread(one)

    def look_again(one: Input) -> Input:
        one.size, one.stamp = stamp(one.path)
        checksum = _checksum(Path(one.path), one.size)
        advance(one.size)
        is_same, one.checksum = checksum == one.checksum and one.reader == READER_VERSION, checksum
        return one if is_same else unread(one)

    with ThreadPoolExecutor(jobs) as threads:
        inputs |= {one.path: one for one in threads.map(look_again, filter(_may_differ, inputs.values()))}
    return _mark_twins(sorted(inputs.values(), key=lambda one: (one.batch, one.path)))


def _may_differ(one: Input) -> bool:
    try:
        return stamp(one.path) != (one.size, one.stamp) or one.reader not in (0, READER_VERSION)
    except (FileNotFoundError, NotADirectoryError):
        return not one.checksum  # people delete a crawl once it is ingested


def _checksum(path: Path, size: int) -> str:
    if size > _WORTH_REMEMBERING:
        return cache.checksum(path)
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _mark_twins(inputs: list[Input]) -> list[Input]:
    first: dict[str, str] = {}
    for index, one in enumerate(inputs):
        original = first.setdefault(one.checksum, one.path)
        if original != (one.duplicate_of or one.path):
            inputs[index] = unread(one, duplicate_of=None if original == one.path else original)
    return inputs


def first_doc_id(one: Input) -> int:
    """A file's documents are numbered on from here, so ids depend on nothing but its content."""
    return int(one.checksum[:16], 16) >> 2


def check_doc_ids(inputs: Iterable[Input]) -> None:
    """Two ranges overlap in about one in 10,000 warehouses that hold a whole Common Crawl snapshot."""
    end, before = -1, ""
    for one in sorted((one for one in inputs if one.documents), key=first_doc_id):
        if first_doc_id(one) < end:
            raise GlothouseError(f"The document ids of {before} and {one.path} collide. Recompress one of them.")
        end, before = first_doc_id(one) + one.documents, one.path
