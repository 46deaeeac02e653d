"""A report's chart, as SVG whose text stays text."""

import io
import warnings
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator

from glothouse.reports import escapes

_INK, _MOST = "#2f6f8f", 20
_STYLE = {
    "svg.fonttype": "none",  # the browser has the fonts for every script
    "text.parse_math": False,
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
}

Rows = list[dict[str, Any]]


def svg(chart: str, rows: Rows) -> str:
    kind, *columns = chart.split()
    with matplotlib.style.context(_STYLE), warnings.catch_warnings(action="ignore"):  # of glyphs that it need not draw
        figure = Figure(layout="constrained")
        kinds: dict[str, Any] = {"bars": _bars, "columns": _columns, "heat": _heat, "boxes": _boxes}
        lines = kinds[kind](figure.subplots(), rows, *columns)
        figure.set_size_inches(9 if kind == "heat" else 5.5, 0.9 + 0.24 * lines)
        figure.savefig(text := io.StringIO(), format="svg", metadata={"Date": None, "Creator": None})
    return text.getvalue()


def _label(value: object) -> str:
    return escapes.terminal("none" if value is None else str(value))[:40].replace("\ufffe", "").replace("\uffff", "")


def _bars(axes: Any, rows: Rows, name: str, value: str) -> int:
    firsts = {row[name]: None for row in rows} | {row[name]: row[value] for row in reversed(rows)}
    labels, values = list(map(_label, firsts))[:_MOST], [one or 0 for one in firsts.values()][:_MOST]
    axes.barh(range(len(labels)), values, color=_INK, tick_label=labels)
    axes.set(xlabel=value.replace("_", " "), ylim=(len(labels) - 0.4, -0.6))
    if isinstance(values[0], int):
        axes.xaxis.set(major_formatter=EngFormatter(), major_locator=MaxNLocator(6, integer=True))
    return len(labels)


def _columns(axes: Any, rows: Rows, name: str, value: str) -> int:
    axes.bar(range(len(rows)), [row[value] for row in rows], color=_INK, tick_label=[_label(row[name]) for row in rows])
    axes.set(xlabel=name.replace("_", " "), ylabel=value)
    axes.yaxis.set(major_formatter=EngFormatter(), major_locator=MaxNLocator(5, integer=True))
    axes.tick_params("x", labelrotation=45 * (len(rows) > 8))
    return 7


def _heat(axes: Any, rows: Rows, down: str, across: str, value: str) -> int:
    cells = {(row[down], row[across]): row[value] for row in rows}
    ys, xs = (list(dict.fromkeys(key[side] for key in cells))[: 2 * _MOST] for side in (0, 1))
    grid = np.array([[cells.get((y, x)) for x in xs] for y in ys], float)
    axes.pcolormesh(np.ma.masked_invalid(grid), cmap="Blues", vmin=0, vmax=1, edgecolor="white")
    for (y, x), share in np.ndenumerate(grid):
        if not np.isnan(share):
            axes.text(
                x + 0.5,
                y + 0.5,
                f"{share:.0%}",
                ha="center",
                va="center",
                size=7,
                color="white" if share > 0.6 else "#223",
            )
    axes.set_xticks(np.arange(len(xs)) + 0.5, list(map(_label, xs)), rotation=35, ha="right")
    axes.set_yticks(np.arange(len(ys)) + 0.5, list(map(_label, ys)))
    axes.invert_yaxis()
    return len(ys) + 3


def _boxes(axes: Any, rows: Rows, name: str) -> int:
    parts = {"whislo": "p1", "q1": "p25", "med": "median", "q3": "p75", "whishi": "p99"}
    boxes = [
        {"label": _label(row[name])} | {part: row[own] for part, own in parts.items()} for row in rows[: 2 * _MOST]
    ]
    axes.bxp(boxes[::-1], orientation="horizontal", showfliers=False, medianprops={"color": _INK})
    axes.set(xscale="log", xlabel="bytes; whiskers at the 1st and 99th percentile")
    axes.xaxis.set(major_formatter=EngFormatter(), minor_formatter=lambda *_: "")
    return len(boxes)
