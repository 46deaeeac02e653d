import os
import shutil

import pytest
from hypothesis import HealthCheck, settings

from glothouse import cli
from tests.support import ENGLISH, ROOT, TEST_MODEL, Outcome, wet

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    os.environ["GLOTHOUSE_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def run(capfd):
    """The command line, in this process."""

    def call(*arguments):
        capfd.readouterr()
        return Outcome(cli.main(list(map(str, arguments))), *capfd.readouterr())

    return call


@pytest.fixture(scope="session")
def sample_crawl(tmp_path_factory):
    from sample.make_crawl import write

    write(path := tmp_path_factory.mktemp("sample") / "crawl.warc.wet.gz")
    return path


@pytest.fixture(scope="session")
def sample(sample_crawl, own_cache):
    """The sample's warehouse, to read only."""
    import glothouse

    folder = sample_crawl.parent / "warehouse"
    glothouse.build(sample_crawl, warehouse=folder, lid_model=TEST_MODEL, blocklist=ROOT / "sample/blocklist")
    return folder


@pytest.fixture
def corpus(sample, tmp_path):
    """A copy of it at ./corpus, to change."""
    return shutil.copytree(sample, tmp_path / "corpus")


@pytest.fixture(scope="session")
def everything(sample_crawl, own_cache, tmp_path_factory):
    """The sample and two copies of a hostile page through every recipe, to read only."""
    from tokenizers import Tokenizer, models, pre_tokenizers

    import glothouse

    folder = tmp_path_factory.mktemp("everything")
    counter = Tokenizer(models.WordLevel({"?": 0}, unk_token="?"))
    counter.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    counter.save(str(folder / "tokenizer.json"))
    hostile = wet(folder / "hostile.wet.gz", *[f"<img src=x onerror=alert(1)> \x1b[2J\n{ENGLISH}"] * 2)
    glothouse.build(
        sample_crawl,
        hostile,
        warehouse=folder / "corpus",
        select=["oscar", "roots", "dedup", "ptpt", "ptpt.ablation_yield", "catalogue", "code"],
        lid_model=TEST_MODEL,
        blocklist=ROOT / "sample/blocklist",
        variables={"ptpt.tokenizer": str(folder / "tokenizer.json")},
    )
    return folder / "corpus"
