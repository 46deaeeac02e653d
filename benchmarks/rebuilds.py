"""What a rebuild costs, against a cold build."""

import shutil

from benchmarks import fixtures, measure
from benchmarks.measure import COMPACT_MODEL, show


def main() -> None:
    measure.heading("Rebuilds, one core")
    *most, last = fixtures.crawl()

    def build(*arguments: object, name: str = "warehouse") -> float:
        return measure.glothouse("build", *arguments, "-w", measure.WORK / name, "--lid-model", COMPACT_MODEL).seconds

    for name in "warehouse", "alone", "many":
        fixtures.fresh(name)
    build(last, name="alone")
    fixtures.fresh("alone")
    alone, cold, added = build(last, name="alone"), build(*most), build(last)
    show(f"cold build of {len(most)} files", f"{cold:.1f} s")
    show(f"one more file (alone it takes {alone:.2f} s)", f"{added:.2f} s", added < 1.2 * alone, "what that file costs")
    nothing, threshold = build(), build("--var", "oscar.min_document_confidence=0.7")
    show("nothing changed", f"{nothing:.2f} s", nothing < 1, "under 1 s")
    show("a document threshold", f"{threshold:.1f} s, {threshold / cold:.0%} of cold", threshold < cold / 3, "a third")
    show("a line threshold", f"{build('--var', 'oscar.min_line_confidence=0.7'):.1f} s")
    show("a trimming threshold, which identifies again", f"{build('--var', 'oscar.short_line_chars=90'):.1f} s")
    for count in 10_000, 90_000:
        folder = fixtures.tiny_files(count)
        shutil.rmtree(measure.WORK / "many", ignore_errors=True)
        cold, nothing = build(folder, name="many"), build(name="many")
        show(f"{count:,} tiny files: cold build", f"{cold:.1f} s")
        show("… nothing changed", f"{nothing:.2f} s", nothing < 10, "under 10 s")
        query = measure.glothouse("sql", "select count(*) from oscar.documents", "-w", measure.WORK / "many")
        show("… a query from the command line", f"{query.seconds:.2f} s")


if __name__ == "__main__":
    main()
