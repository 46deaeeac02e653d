"""The README of a release: what it holds, and how it was made."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

from glothouse.reports import escapes, names, recipes, tables
from glothouse.reports.parts import CHECKSUMS, Parts

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


def card(connection: "DuckDBPyConnection", recipe: str, written: dict[str, Parts], where: str | None) -> str:
    [(version, created)] = connection.sql("from meta.version").fetchall()
    rows = [
        (names.language_name(tag), tag, f"{parts.documents:,}", names.size(_size(parts.folder)))
        for tag, parts in written.items()
    ]
    sizes = tables.Table(["Language", "Code", "Documents", "Files"], [False, False, True, True], rows)
    sums = "".join(
        f"{line.replace('  ', f'  {parts.folder.name}/')}\n"
        for parts in written.values()
        for line in (parts.folder / CHECKSUMS).read_text().splitlines()
    )
    paragraphs = [
        _front_matter(written) + f"# {escapes.markdown(recipe)}",
        f"{names.plural(sum(parts.documents for parts in written.values()), 'document')} from version {version} of a "
        f"glothouse warehouse, built {created}.",
        *([f"Only documents where: {escapes.markdown(where)}"] if where else []),
        *map(escapes.markdown, recipes.notes(connection, recipe)),
        "".join(tables.render_table(sizes, "markdown")).rstrip(),
        "## Settings",
        "".join(tables.render(recipes.settings(connection, [recipe]), "markdown")).rstrip(),
        "## Checksums",
        f"In each folder, `sha256sum -c {CHECKSUMS}` checks the files.",
        f"```\n{sums}```\n",
    ]
    return "\n\n".join(paragraphs)


def _size(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.iterdir() if path.name != CHECKSUMS)


def _front_matter(written: dict[str, Parts]) -> str:
    """With it, Hugging Face's `load_dataset(folder, "fr")` finds a language. JSON is YAML, and quotes `no` properly."""
    configs = [
        {"config_name": parts.folder.name.removesuffix("_meta"), "data_files": f"{parts.folder.name}/*{parts.suffix}"}
        for parts in written.values()
    ]
    return "---\nconfigs:\n" + "".join(f"- {json.dumps(one)}\n" for one in configs) + "---\n\n" if configs else ""
