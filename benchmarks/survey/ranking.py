"""Time a thing beside its floor: the least that plain DuckDB or a library needs for the like."""

import functools
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks import measure
from benchmarks.measure import WORK, Run

OUT = WORK / "survey-out"  # a file or folder, which is deleted before each command
PARQUET = "format parquet, compression zstd"


class Floor(NamedTuple):
    name: str
    script: str


class Case(NamedTuple):
    """Its warehouse is `-w` to the command, and `w` to the scripts."""

    name: str
    floor: Floor
    command: Sequence[object] = ()
    python: str = ""
    ibis: str = ""


class Result(NamedTuple):
    what: str
    run: Run
    floor: float  # in CPU seconds
    of_floor: str  # what that is the time of


def in_duckdb(query: str) -> str:
    return f"import duckdb; duckdb.execute({query!r}).fetchall()"


def copying(source: str, options: str = PARQUET) -> str:
    return in_duckdb(f"copy (from {source}) to '{WORK / 'plain.copy'}' ({options})")


@functools.cache
def once(script: str) -> Run:
    return measure.python_as_installed("-c", script)


def timed(cases: Iterable[Case], warehouse: Path, corpus: str, words: Sequence[str]) -> Iterator[Result]:
    for case in (one for one in cases if one.name.split()[0] in words or not words):
        calls = {"": ["-m", "glothouse", *case.command, "-w", warehouse]} if case.command else {}
        for interface, script in {" in Python": case.python, " in Ibis": case.ibis}.items():
            calls |= {interface: ["-c", f"import glothouse; w = '{warehouse}'\n{script}"]} if script else {}
        for interface, arguments in calls.items():
            shutil.rmtree(OUT) if OUT.is_dir() else OUT.unlink(missing_ok=True)
            run, floor = measure.python_as_installed(*arguments), once(case.floor.script).cpu_seconds
            yield Result(f"{case.name}{interface}, on the {corpus}", run, floor, case.floor.name)


def show(results: Iterable[Result]) -> None:
    """The worst comes first. Until then, standard error tells how far it has got."""
    done = []
    for one in results:
        done.append(one)
        print(f"{one.what}: {one.run.cpu_seconds:.2f} s", file=sys.stderr)
    for what, run, floor, of_floor in sorted(done, key=lambda one: -one.run.cpu_seconds / one.floor):
        figures = f"{run.cpu_seconds:6.2f} s {run.peak_mb:6,.0f} MB {floor:6.2f} s"
        print(f"{run.cpu_seconds / floor:6.1f}×  {what:<66}{figures}  {of_floor}", flush=True)
