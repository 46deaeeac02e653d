"""`python -m benchmarks.survey [WORD...]` runs all, or what the words name.

A word is a part (`builds`, `shapes`, `commands`, `exports`), an input (`sample`, `crawl`, or a shape such as
`"many files"`), or the first word of a row (`fineweb`, `report`, `parquet`).
"""

import sys

from benchmarks import measure
from benchmarks.survey import builds, commands, exports, inputs, ranking


def main(words: list[str]) -> None:
    corpora, shapes = ([one for one in known if one in words] for known in (inputs.CORPORA, inputs.SHAPES))
    parts = [one for one in ("builds", "shapes", "commands", "exports") if one in words]
    rows = [one for one in words if one not in (*corpora, *shapes, *parts)]
    if not (corpora or shapes):
        corpora, shapes = list(inputs.CORPORA), list(inputs.SURVEYED_SHAPES)
    recipes = [one for one in inputs.RECIPES if one in rows or not rows]
    surveys = {
        "builds": (builds.of_corpus, corpora, recipes),
        "shapes": (builds.of_shape, shapes, recipes),
        "commands": (commands.results, corpora, rows),
        "exports": (exports.results, corpora, rows),
    }
    inputs.every_recipe("sample")  # which compiles the kernels
    for part in parts or surveys:
        results, names, chosen = surveys[part]
        measure.heading(f"Survey of {part}: CPU seconds on one core, against their floor")
        ranking.show(one for name in names for one in results(name, chosen))


main(sys.argv[1:])
