"""Neural scoring against a default `transformers` pipeline, and a fastText classifier distilled from it."""

import json
import sys
import time
from pathlib import Path

import glothouse
from benchmarks import fixtures, measure
from benchmarks.measure import WORK, show

TEACHER = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
PAGES, LESSONS = 400, 6000


def score(how: str, path: str) -> None:
    """Prints the labels and scores, and then the seconds that they took once the model was loaded."""
    texts = json.loads(Path(path).read_text())
    if how == "pipeline":
        import transformers

        pipeline = transformers.pipeline("text-classification", TEACHER)

        def classify(some: list[str]) -> list:
            return [(one["label"], one["score"]) for one in pipeline(some, truncation=True)]
    else:
        connection = glothouse.connect(WORK / "base")

        def classify(some: list[str]) -> list:
            query = "select unnest(classify(text, ?)) from unnest(?) as given(text)"
            return connection.execute(query, [how, some]).fetchall()

    classify(texts[:1])
    started = time.perf_counter()
    results = classify(texts)
    print(json.dumps([results, time.perf_counter() - started]))


def scored(how: object, texts: list[str], cores: int = 1) -> tuple[list, float]:
    (WORK / "texts.json").write_text(json.dumps(texts))
    return json.loads(measure.run([sys.executable, "-m", "benchmarks.neural", how, WORK / "texts.json"], cores).output)


def agreement(ours: list, theirs: list) -> float:
    return sum(one[0] == other[0] for one, other in zip(ours, theirs, strict=True)) / len(ours)


def main() -> None:
    measure.heading("Neural scoring")
    pages = glothouse.connect(fixtures.base_warehouse()).sql(f"from '{fixtures.pages_in('en')[0]}'")
    texts = [text for (text,) in pages.order("md5(id)").select("text").limit(PAGES).fetchall()]
    # Whole pages nearly all fill the model's 512 tokens, so every other one is cut to a length of its own.
    texts = [text[: 40 + 5 * number] if number % 2 else text for number, text in enumerate(texts)]
    (theirs, slow), (ours, quick) = (scored(how, texts) for how in ("pipeline", f"hf://{TEACHER}"))
    show(f"{len(texts)} documents: the pipeline; classify", f"{len(texts) / slow:.1f}/s; {len(texts) / quick:.1f}/s")
    show("classify against the pipeline", f"{slow / quick:.2f}×", slow >= 2 * quick, "2×")
    show("labels that agree", f"{agreement(ours, theirs):.2%}", agreement(ours, theirs) >= 0.99, "99%")
    show("largest difference of a score", f"{max(abs(a[1] - b[1]) for a, b in zip(ours, theirs, strict=True)):.4f}")

    lines = pages.select("unnest(string_split(text, chr(10))) as line").filter("length(line) between 80 and 200")
    lessons = [line for (line,) in lines.distinct().order("md5(line)").limit(LESSONS).fetchall()]
    labels, seconds = scored(f"hf://{TEACHER}", lessons, cores=2)
    rows = ({"text": text, "label": label} for text, (label, _) in zip(lessons, labels, strict=True))
    (WORK / "lessons.jsonl").write_text("\n".join(map(json.dumps, rows)))
    student = WORK / "student.bin"
    trained = measure.glothouse("train", f"from '{WORK}/lessons.jsonl'", "-o", student, "-w", WORK / "base")
    show(f"the teacher labels {len(lessons):,} lines, on two cores", f"{seconds:.0f} s")
    show("training", f"{trained.seconds:.0f} s")
    print(trained.output, end="")
    whole = [text for (text,) in pages.select("text").fetchall()]
    seconds = scored(student, whole)[1]
    show(
        "the student on whole pages",
        f"{len(whole) / seconds:,.0f}/s, {len(''.join(whole).encode()) / seconds / 1e6:.0f} MB/s",
    )


if __name__ == "__main__":
    score(*sys.argv[1:]) if sys.argv[1:] else main()
