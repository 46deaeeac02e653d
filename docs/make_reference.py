"""Write docs/reference/ from the code: `make docs`. A test fails while those pages are out of date."""

import argparse
import importlib
import inspect
import re
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import glothouse
from glothouse import cli
from glothouse.core import sqltext
from glothouse.core.model import AUDIT
from glothouse.project.files import SHIPPED_SQL
from glothouse.project.project import SHIPPED_REPORTS, Project
from glothouse.reports import analyses
from glothouse.storage.store import Store
from glothouse.udfs import registry

ROOT = Path(__file__).parent.parent
_EXTENDING = "fineweb2", "ptpt"  # these have the tables of fineweb


def _table(heading: str, rows: Iterable[Iterable[str]]) -> str:
    lines = (" | ".join(cell.replace("|", "\\|").replace("\n", " ") for cell in row) for row in rows)
    return f"\n| {heading} |\n|{'---|' * (heading.count('|') + 1)}\n" + "".join(f"| {line} |\n" for line in lines)


def commands() -> Iterator[str]:
    yield "All but `node` take `-w DIR`, the warehouse's folder (default `./corpus`), or `-w s3://BUCKET/PREFIX`.\n"
    [choice] = (one for one in cli.parser()._actions if isinstance(one, argparse._SubParsersAction))
    for name, command in choice.choices.items():
        yield f"\n## `glothouse {name}`\n\n{command.description}\n"
        rows = []
        for action in (one for one in command._actions if one.dest not in ("help", "warehouse")):
            value = "" if action.nargs == 0 else "|".join(action.choices) if action.choices else action.metavar
            rows.append([f"`{' '.join([*action.option_strings[-1:], value]).strip()}`", action.help or ""])
        yield _table("Argument | Meaning", rows)


def _commented(path: Path) -> Iterator[list[str]]:
    """A file's variables, in groups under their comments."""
    section = re.search(r"(?ms)^\[vars\]\n(.*?)(?=^\[|\Z)", path.read_text())
    for comment, settings in re.findall(r"(?m)((?:^# .*\n)*)((?:^[^#\n].*\n)+)", section[1] if section else ""):
        shown = "<br>".join(f"`{' '.join(one.split())}`" for one in re.split(r"\n(?=\w)", settings))
        yield [shown, re.sub(r"(?m)^# ", "", comment).strip()]


def variables() -> Iterator[str]:
    yield "Set one with `--var RECIPE.NAME=VALUE`. A method's are named `RECIPE.PREFIX_NAME`.\n"
    for name, recipe in Project(None).recipes.items():
        if rows := list(_commented(path := ROOT / f"models/{name}/recipe.toml")):
            bases = re.findall(r'(?m)^extends = "(\w+)"', path.read_text())
            yield f"\n## `{name}`\n\n{recipe.description}." + "".join(
                f" It changes these of `{one}`'s." for one in bases
            )
            methods = ", ".join(f"`{prefix}` is `{method}`" for prefix, method in recipe.methods.items())
            yield f" Its methods: {methods}.\n" if methods else "\n"
            yield _table("Defaults | Meaning", rows)
    for path in [SHIPPED_SQL / "methods/common.toml", *sorted(SHIPPED_SQL.glob("methods/*/method.toml"))]:
        if rows := list(_commented(path)):
            yield f"\n## The method `{path.parent.name}`\n" if path.stem == "method" else "\n## Every method\n"
            yield _table("Defaults | Meaning", rows)


def _macros(path: Path) -> Iterator[list[str]]:
    """Each one's call and comment."""
    for comment, call in re.findall(r"(?ms)((?:^-- [^\n]*\n)*)^create macro (.*?\)) as\s", path.read_text()):
        yield [f"`{' '.join(call.split())}`".replace("( ", "(").replace(" )", ")"), sqltext.opening_comment(comment)]


def _reports() -> Iterator[list[str]]:
    for name, analysis in analyses.find([SHIPPED_REPORTS]).items():
        [(call, comment)] = _macros(SHIPPED_REPORTS / f"analyses/{name}.sql")
        yield [f"[`{name}`](../../reports/analyses/{name}.sql)", call, f"{analysis.title}. {comment}".strip()]


def functions() -> Iterator[str]:
    yield "A null argument to a UDF gives null. In a model, name a model file or a list through its "
    yield "[template call](../projects.md#what-a-template-can-call), so that a change to it is seen.\n\n## UDFs\n"
    rows = []
    for udf in sorted(registry.udfs().values(), key=lambda one: one.name):
        function = getattr(importlib.import_module(udf.module), udf.name)
        call = f"{udf.name}({', '.join(inspect.signature(function).parameters)})"
        rows.append([f"`{call}`", f"`{udf.returns}`", inspect.getdoc(function) or ""])
    yield _table("Call | Gives | Meaning", rows)
    for path in sorted(SHIPPED_SQL.glob("macros/*.sql")):
        yield f"\n## Macros of [`{path.name}`](../../sql/macros/{path.name})\n"
        yield _table("Call | Meaning", _macros(path))
    yield "\n## Reports\n"
    yield _table("Report | Call | Shows", _reports())


def tables(warehouse: Path) -> Iterator[str]:
    yield "With each recipe's defaults. Other variables bring other tables: see `.tables` in the shell.\n"
    connection = glothouse.connect(warehouse)
    models = sorted(
        (one for one in Store(warehouse).manifest().models.values() if one.kind != AUDIT), key=lambda one: one.name
    )
    inherited = {model.origin for model in models if model.recipe == "fineweb"}
    for recipe in dict.fromkeys(["raw", *(model.recipe for model in models)]):
        rows = []
        for model in (one for one in models if one.recipe == recipe):
            if re.search(r"_\d", model.name) or (recipe in _EXTENDING and model.origin in inherited):
                continue
            columns = connection.sql(f"from {model.name}").columns
            notes = {name: f" ({text})" for name, text in model.column_descriptions.items()}
            rows.append(
                [f"`{model.name}`", model.description, ", ".join(f"`{one}`{notes.get(one, '')}" for one in columns)]
            )
        yield f"\n## `{recipe}`\n" + "\nThose of `fineweb`, and these.\n" * (recipe in _EXTENDING)
        yield _table("Table | Rows | Columns", rows)


def pages(warehouse: Path) -> dict[Path, str]:
    """`warehouse` has every recipe."""
    made = {"commands": commands(), "variables": variables(), "functions": functions(), "tables": tables(warehouse)}
    opening = "<!-- Written by `make docs`. -->\n# {}\n\n"
    return {
        ROOT / f"docs/reference/{name}.md": opening.format(name.title()) + "".join(parts)
        for name, parts in made.items()
    }


if __name__ == "__main__":
    from sample.make_crawl import write
    from tests.support import build_everything

    with tempfile.TemporaryDirectory() as folder:
        write(crawl := Path(folder, "crawl.warc.wet.gz"))
        for page, text in pages(build_everything(crawl, Path(folder))).items():
            page.write_text(text, encoding="utf-8")
