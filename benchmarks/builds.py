"""Whole commands, from files to published tables, beside their peers. Arguments choose among the rows."""

import os
import statistics
import sys
from collections.abc import Callable
from pathlib import Path
from unittest import mock

import glothouse
from benchmarks import fixtures, measure
from benchmarks.measure import COMPACT_MODEL, DATA, WORK, show
from benchmarks.oscar import cold_build
from benchmarks.survey import ranking
from benchmarks.survey.inputs import shaped

ROWS: dict[str, Callable[[], None]] = {}
RECIPES = "raw", "oscar", "dedup", "lines", "substrings", "roots", "catalogue", "code", "fineweb", "fineweb2", "ptpt"
CRAWL = sorted(DATA.glob("bench/text-*.warc.wet.gz"))


def row(function: Callable[[], None]) -> Callable[[], None]:
    ROWS[function.__name__] = function
    return function


def build(recipe: str, inputs: list[Path], *options: object, cores: int = 1) -> float:
    """Seconds into an empty warehouse."""
    arguments = "-w", fixtures.fresh("warehouse"), "--select", recipe, "--lid-model", COMPACT_MODEL, *options
    return measure.as_installed("build", *inputs, *arguments, cores=cores).seconds


def warm_up(recipe: str) -> None:
    """So that its kernels are compiled, as after any first build."""
    build(recipe, [DATA / "udhr.jsonl.gz", fixtures.english(1)[0]])


def answer(query: str) -> float:
    """Of the last build."""
    with glothouse.connect(WORK / "warehouse") as connection:
        return float(connection.sql(query).fetchall()[0][0])


def text_megabytes() -> float:
    return answer("select sum(strlen(text)) / 1e6 from raw.documents")


def show_rate(recipe: str, what: str, inputs: list[Path], target: float) -> None:
    warm_up(recipe)
    seconds = build(recipe, inputs)
    rate = text_megabytes() / seconds
    show(f"{recipe} on {what}", f"{seconds:.1f} s, {rate:.1f} MB/s", rate >= target, f"{target} MB/s")


@row
def fineweb() -> None:
    (sample, sample_bytes), (path, size) = fixtures.english(1, every=4), fixtures.english(24)
    theirs = sample_bytes / measure.datatrove("filter_and_sign", sample)
    show("datatrove's three filters and signatures, on English", f"{theirs / 1e6:.2f} MB/s")
    warm_up("fineweb")
    ours = size / build("fineweb", [path])
    kept = answer("select sum(strlen(text)) from fineweb.documents") / size
    what, figure = f"fineweb on {size / 1e6:.0f} MB of it, {kept:.0%} kept", f"{ours / 1e6:.1f} MB/s"
    show(what, f"{figure}, {ours / theirs:.0f}×", ours >= 70 * theirs, "70×")


@row
def warc() -> None:
    theirs = 300 / measure.datatrove("warc", fixtures.PAGES, COMPACT_MODEL)
    show("WARC to filtered documents: datatrove", f"{theirs:.1f} pages/s")
    build("fineweb.filtered", [fixtures.PAGES], "--extractor", "learned")
    for extractor, copies, target in ("learned", 30, 35), ("resiliparse", 10, 18), ("trafilatura", 1, 0):
        ours = 300 * copies / build("fineweb.filtered", [fixtures.many_pages(copies)], "--extractor", extractor)
        figure, is_met = f"{ours:.0f} pages/s, {ours / theirs:.1f}×", ours >= target * theirs if target else None
        show(f"… ours with {extractor}, {300 * copies:,} pages", figure, is_met, f"{target}×")


@row
def fineweb2() -> None:
    show_rate("fineweb2", "the benchmark crawl", CRAWL, 10)


@row
def roots() -> None:
    show_rate("roots", "the benchmark crawl", CRAWL, 20)


@row
def ptpt() -> None:
    show_rate("ptpt", "the benchmark crawl", CRAWL, 20)


@row
def substrings() -> None:
    show_rate("substrings", "the benchmark crawl", CRAWL, 20)


@row
def raw() -> None:
    warm_up("raw")
    for copies in 1.5, 15:
        path, size = fixtures.documents("jsonl", copies)
        path.touch()  # so that no checksum is remembered
        rate = size / build("raw", [path]) / 1e6
        show(f"raw from {size / 1e6:,.0f} MB of text as JSONL", f"{rate:.0f} MB/s", rate >= 150, "150 MB/s")


@row
def tiny() -> None:
    path, source = shaped("two million tiny")
    plain = ranking.once(ranking.copying(source)).seconds
    show("two million tiny documents: DuckDB copies them", f"{plain:.2f} s")
    warm_up("dedup")
    for recipe, target in ("raw", 2), ("dedup", 10):
        path.touch()
        seconds = build(recipe, [path])
        show(f"… {recipe}", f"{seconds:.1f} s, {seconds / plain:.1f}×", seconds <= target * plain, f"{target}×")


@row
def dedup() -> None:
    warm_up("dedup")
    for path, size in fixtures.pages_in("en"), fixtures.english(12):
        path.touch()
        theirs, ours = measure.datatrove("minhash", path), build("dedup", [path])
        what = f"dedup on {size / 1e6:.0f} MB of English; datatrove's four stages"
        show(what, f"{ours:.1f} s; {theirs:.0f} s, {theirs / ours:.0f}×", theirs >= 100 * ours, "100×")


@row
def oscar() -> None:
    files = fixtures.crawl()
    build("oscar", files, cores=2)
    lines, _ = fixtures.save_identified_lines(WORK / "warehouse")
    reading = measure.timed_inside("identifiers", "fastwarc", *files)
    for name, model, target in ("compact", COMPACT_MODEL, 4), ("dense", fixtures.stand_in("dense", lines), 3):
        cold_build(files[:1], model, cores=1)
        floor = reading + measure.timed_inside("identifiers", "fasttext_cpp", model, lines)
        ours = cold_build(files, model, cores=1).seconds
        figure = f"{ours:.1f} s; {floor:.1f} s, {floor / ours:.1f}×"
        show(f"oscar with the {name} model; the fastText floor", figure, floor >= target * ours, f"{target}×")


@row
def start() -> None:
    page = [shaped("one page")[0]]
    caches = {"GLOTHOUSE_CACHE": str(fixtures.fresh("cache")), "NUMBA_CACHE_DIR": str(fixtures.fresh("kernels"))}
    with mock.patch.dict(os.environ, caches):
        first = build("oscar", page)
        later = statistics.median(build("oscar", page) for _ in range(7))
        query = "sql", "select language, sum(strlen(text)) from oscar.documents group by all", "-w", WORK / "warehouse"
        answered = statistics.median(measure.glothouse(*query).seconds for _ in range(7))
    for what, seconds, target in (
        ("the first build, which compiles", first, 5),
        ("a build of one page", later, 0.8),
        ("a query", answered, 0.3),
    ):
        show(what, f"{seconds:.2f} s", seconds <= target, f"{target} s")


def show_speed_up(recipe: str, what: str, inputs: list[Path]) -> None:
    warm_up(recipe)
    seconds = []
    for count in 1, 2:
        for path in inputs:
            path.touch()
        seconds.append(build(recipe, inputs, cores=count))
    one, two = seconds
    figure = f"{one:.1f} s, {two:.1f} s, {one / two:.2f}×"
    show(f"{recipe} on {what}: one core, two cores", figure, one >= 1.8 * two, "1.8×")


@row
def cores() -> None:
    for recipe in RECIPES:
        show_speed_up(recipe, "six varied crawls", fixtures.varied_crawl(6))


@row
def one_file() -> None:
    show_speed_up("raw", "one file of 1 GB", [fixtures.documents("jsonl", 15)[0]])
    path, size = fixtures.english(24)
    for recipe in RECIPES[1:]:
        show_speed_up(recipe, f"one file of {size / 1e6:.0f} MB", [path])


def main() -> None:
    if unknown := set(sys.argv[1:]) - set(ROWS):
        sys.exit(f"There is no row {', '.join(unknown)}. Choose from: {', '.join(ROWS)}.")
    measure.heading("Whole commands, on one core unless the row says two")
    for name in sys.argv[1:] or ROWS:
        ROWS[name]()


if __name__ == "__main__":
    main()
