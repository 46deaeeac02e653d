"""The files that paths, folders and globs stand for."""

import glob
import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from glothouse.ingest.events import InputError


class Found(NamedTuple):
    path: str
    is_named: bool  # False if a folder or a glob brought it


def expand(given: str, excluded: Path) -> list[Found]:
    """Sorted, with full paths. Hidden files and whatever is under `excluded` come only by name."""
    path = Path(given).expanduser()
    if path.is_file():
        return [Found(_checked(path), True)]
    if path.exists() and not path.is_dir():
        raise InputError(f"{given} is not a regular file. Save it to one first.")
    if not path.exists() and not glob.has_magic(given):
        raise InputError(f"There is no file or folder {given}.")
    matches = [path] if path.is_dir() else map(Path, glob.glob(str(path), recursive=True))  # noqa: PTH207
    seen = {excluded.resolve()}
    files = {_checked(file) for match in matches for file in _walk(match, seen)}
    files = {file for file in files if not file.startswith(f"{excluded}{os.sep}")}
    if not files:
        raise InputError(f"The folder {given} holds no files." if path.is_dir() else f"No file matches {given}.")
    return [Found(file, False) for file in sorted(files)]


def _walk(path: Path, seen: set[Path]) -> Iterator[Path]:
    if not path.is_dir():
        if path.is_file() or not path.exists():  # a broken link is a missing file, and is reported as one
            yield path
    elif path.resolve() not in seen:
        seen.add(path.resolve())
        for child in sorted(path.iterdir()):
            if not child.name.startswith("."):
                yield from _walk(child, seen)


def _checked(path: Path) -> str:
    full = os.path.abspath(path)  # noqa: PTH100 - resolve() would follow links, and lose the name the user knows
    if full != full.encode(errors="replace").decode():
        raise InputError(f"The name of {full!a} is not UTF-8. Rename it.")
    return full
