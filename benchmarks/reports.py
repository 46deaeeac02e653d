"""The page of `report all`: its time with every recipe, and its memory as the corpus grows."""

import sys

import glothouse
from benchmarks import fixtures, measure
from benchmarks.measure import COMPACT_MODEL, DATA, WORK, show
from benchmarks.survey.inputs import WITH_DOCUMENTS

_LINES = """copy (
    select 'https://site' || hash(doc_id) % 5000 || '.example/' || row_number() over () as url, text
    from raw.lines, range({rounds}) where line_chars > 100 limit {documents}
) to '{path}'"""


def page(warehouse: object) -> measure.Run:
    runs = (measure.glothouse("report", "all", "-o", WORK / "page.html", "-w", warehouse, cores=2) for _ in range(2))
    return min(runs, key=lambda run: run.seconds)


def main(*sizes: int) -> None:
    measure.heading("The report page, two cores")
    glothouse.build(
        sorted(DATA.glob("bench/text-*.warc.wet.gz")), warehouse=(crawl := fixtures.fresh("reports")),
        select=("raw", *WITH_DOCUMENTS), lid_model=COMPACT_MODEL, variables={"*.tokenizer": ""},
    )  # fmt: skip
    run = page(crawl)
    show("the crawl with every recipe", f"{run.seconds:.1f} s, {run.peak_mb:,.0f} MB", run.seconds < 4, "under 4 s")
    for documents in sizes:
        path, warehouse = WORK / "lines.parquet", fixtures.fresh("reports-lines")
        glothouse.connect(crawl).execute(_LINES.format(rounds=documents // 50_000 + 1, documents=documents, path=path))
        glothouse.build(path, warehouse=warehouse, lid_model=COMPACT_MODEL)
        run = page(warehouse)
        show(f"{documents:,} documents with oscar", f"{run.seconds:.1f} s, {run.peak_mb:,.0f} MB")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:] or (500_000, 2_000_000)))
