"""The manual's commands run, its links lead somewhere, and its references are current."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from docs.make_reference import pages
from glothouse import cli
from tests.support import ROOT, TEST_MODEL, jsonl, paragraphs, wet, write

PAGES = {path.stem: path for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
# These need the network, a cluster, another program or a model that cannot be had, so they are only parsed.
ELSEWHERE = re.compile(
    r"https://|index\.parquet|/shared/|quality\.bin|fineweb\.config|explore$|^(make|ray|srun|\.|export) |duckdb"
)


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", PAGES[page].read_text())


def lines(page):
    return [line.partition("    #")[0].strip() for block in blocks(page, "sh") for line in block.splitlines()]


@pytest.mark.parametrize("page", [page for page in PAGES if lines(page) or blocks(page, "python")])
def test_a_page_s_examples_run(page, everything, sample_crawl):
    for line in filter(lambda line: line.startswith("glothouse") and ELSEWHERE.search(line), lines(page)):
        assert cli.parser().parse_args(shlex.split(line)[1:]).command
    shutil.copytree(everything, "corpus")
    shutil.copytree(ROOT / "sample/blocklist", "sample/blocklist")
    write({".cache/sample/crawl.warc.wet.gz": sample_crawl.read_bytes(), "lid.176.ftz": TEST_MODEL.read_bytes()})
    labelled = [f'"{text}",{label}' for label in ("es", "pt") for text in paragraphs(label) if '"' not in text]
    write({"labelled.csv": "\n".join(["text,label", *labelled]).replace(",pt", ",pt-PT")})
    jsonl("data.jsonl", dict(enumerate(paragraphs("fr"))))
    wet("arquivo/1.warc.gz", *paragraphs("pt"))
    script = "\n".join(line for line in lines(page) if not ELSEWHERE.search(line))
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for command in ["bash", "-e", "-c", script], [sys.executable, "-c", "\n".join(blocks(page, "python"))]:
        done = subprocess.run(command, env=os.environ | {"PATH": path}, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr


def test_links_lead_somewhere():
    for page in [*PAGES.values(), *ROOT.glob("docs/reference/*.md")]:
        for target, anchor in re.findall(r"\]\((?!https?:)([^)#]+)#?([^)]*)\)", page.read_text()):
            assert (page.parent / target).exists(), (page.name, target)
            if anchor:
                headings = re.findall(r"(?m)^#+ (.*)", (page.parent / target).read_text())
                assert anchor in [re.sub(r"[^\w -]", "", one).lower().replace(" ", "-") for one in headings], page.name


def test_the_references_are_current(everything):
    assert [page.name for page, text in pages(everything).items() if page.read_text() != text] == [], "run `make docs`"
