"""Every kind of model file, from loopback servers."""

import contextlib
import logging
import random
import shutil
import time
import traceback
from pathlib import Path

import pytest
from huggingface_hub import constants
from tokenizers import Tokenizer, models

from glothouse.udfs import cache, model_files, sources
from glothouse.udfs.errors import ResourceError
from glothouse.udfs.fasttext import pinning
from glothouse.udfs.neural import files
from glothouse.udfs.roots import language_models
from glothouse.udfs.web import tokenizer_files
from tests.support import TEST_MODEL, serving, write
from tests.udfs.hub import COMMIT, SIGNATURE, TOKEN, Files, Hub, sha256, xet_hash

MODEL = random.Random(1).randbytes(7000)
FILES = {
    "m.bin": MODEL,
    "m.ftz": TEST_MODEL.read_bytes(),
    "tokenizer.json": Tokenizer(models.WordLevel({"?": 0}, unk_token="?")).to_str().encode(),
    "config.json": b"{}",
    "model-1.safetensors": MODEL[:3000],
    "model-2.safetensors": MODEL[3000:],
    "pytorch_model.bin": MODEL[::-1],
    "onnx/model.safetensors": MODEL[::2],
    "wiki/en.sp.model": MODEL[:1000],
    "wiki/en.arpa.bin": MODEL[1000:],
}
KINDS = {
    "published": lambda: model_files.locate("lid.176.bin"),
    "fasttext": lambda: pinning.pin("hf://me/model/m.ftz"),
    "tokenizer": lambda: tokenizer_files.pin("me/model"),
    "transformers": lambda: files.pin("hf://me/model"),
    "kenlm": lambda: language_models.pin("hf://me/model/wiki/", ["en"]),
}
OUTAGE = [503] * 6


def forget():
    """As a new process would."""
    files._download.cache_clear()
    tokenizer_files._on_hub.cache_clear()


@pytest.fixture(autouse=True)
def store(tmp_path, monkeypatch):
    """The server of large files, published or on the hub."""
    monkeypatch.setenv("GLOTHOUSE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(time, "sleep", lambda _: None)
    with serving(store := Files({"lid.176.bin": MODEL})) as store.address:
        published = model_files.Published(f"{store.address}/lid.176.bin", sha256(MODEL))
        monkeypatch.setitem(model_files.PUBLISHED, "lid.176.bin", published)
        yield store


@pytest.fixture(autouse=True)
def hub(tmp_path, monkeypatch, store):
    monkeypatch.delenv("HF_TOKEN", raising=False)
    for module in files, language_models:
        monkeypatch.setattr(module, "require", lambda *_: None)  # no model is run
    with serving(hub := Hub(dict(FILES), store, store.address)) as address:
        for name, value in {
            "ENDPOINT": address,
            "HUGGINGFACE_CO_URL_TEMPLATE": address + "/{repo_id}/resolve/{revision}/{filename}",
            "HF_HUB_CACHE": str(tmp_path / "hub"),
            "HF_TOKEN_PATH": str(tmp_path / "no token"),
            "HF_HUB_DISABLE_TELEMETRY": True,
            "HF_HUB_DISABLE_XET": False,
            "HF_HUB_OFFLINE": False,
        }.items():
            monkeypatch.setattr(constants, name, value)
        yield hub
    forget()


either = pytest.mark.parametrize("name", ["lid.176.bin", "hf://me/model/m.bin"])


@either
def test_a_model_is_downloaded_once(name, store):
    assert [model_files.locate(name).read_bytes() for _ in range(2)] == [MODEL, MODEL]
    assert store.starts == [0]


def test_the_hub_is_asked_again_about_a_branch_but_not_about_a_commit(hub):
    def requests(revision=COMMIT):
        hub.requests.clear(), forget()
        assert tokenizer_files.pin(f"me/model@{revision}") == sha256(FILES["tokenizer.json"])
        return len(hub.requests)

    assert requests() and not requests()
    shutil.rmtree("hub")
    assert requests() and not requests()
    assert requests("main") and requests("main")


@either
def test_a_download_goes_on_where_it_stopped(name, store):
    store.mishaps = [("cut", 1000), 503, 429, ("cut", 500), 500]
    assert model_files.locate(name).read_bytes() == MODEL
    assert store.starts == [0, 1000, 1000, 1000, 1500, 1500]


@either
def test_so_does_the_next_call(name, store):
    store.mishaps = [("cut", 1000), *OUTAGE]
    with pytest.raises(ResourceError, match=r"\(HTTP 503\)\. Try again, or .* \./\w+"):
        model_files.locate(name)
    assert (model_files.locate(name).read_bytes(), store.starts[-1]) == (MODEL, 1000)


@either
def test_a_server_that_ignores_ranges(name, store):
    store.mishaps = [("cut", 1000), MODEL]
    assert model_files.locate(name).read_bytes() == MODEL


def test_a_download_that_was_killed_after_its_last_byte(store):
    part = cache.location(f"downloads/{sha256(MODEL)}.incomplete")
    part.parent.mkdir(parents=True)
    part.write_bytes(MODEL)
    assert (model_files.locate("lid.176.bin").read_bytes(), store.starts) == (MODEL, [7000])


@either
@pytest.mark.parametrize(("mishap", "cause"), [(404, "HTTP 404"), (b"<html>a login page", "wrong SHA-256")])
def test_a_lasting_failure_is_neither_tried_again_nor_kept(name, store, mishap, cause):
    store.mishaps = [mishap]
    with pytest.raises(ResourceError, match=cause):
        model_files.locate(name)
    assert (model_files.locate(name).read_bytes(), store.starts) == (MODEL, [0, 0])


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_outlasts_failures_and_is_then_found_offline(kind, hub, store, monkeypatch):
    with model_files.offline(), pytest.raises(model_files.NotDownloaded):
        KINDS[kind]()
    assert hub.requests == store.requests == []
    hub.mishaps, store.mishaps = [503, ("cut", 1)], [503, ("cut", 100)]
    pinned = KINDS[kind]()
    assert kind == "tokenizer" or store.starts[:3] == [0, 0, 100]
    hub.requests.clear(), store.requests.clear(), forget()
    with model_files.offline():
        assert KINDS[kind]() == pinned
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert (KINDS[kind](), hub.requests, store.requests) == (pinned, [], [])


@pytest.mark.parametrize("kind", KINDS)
def test_the_hubs_offline_mode_is_named(kind, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(ResourceError, match="not cached, and HF_HUB_OFFLINE is set"):
        KINDS[kind]()


def share(content, stored):
    """Lay out m.bin as the client does after a download from Xet storage."""
    shared = Path(f"hub/blobs/{xet_hash(content)[:2]}/{xet_hash(content)}")
    shared.parent.mkdir(parents=True)
    shared.write_bytes(stored)
    write({"hub/models--me--model/refs/main": COMMIT})
    for link, target in [
        (f"blobs/{sha256(content)}", f"../../{shared.relative_to('hub')}"),
        (f"snapshots/{COMMIT}/m.bin", f"../../blobs/{sha256(content)}"),
    ]:
        (path := Path("hub/models--me--model", link)).parent.mkdir(parents=True)
        path.symlink_to(target)
    return shared


@pytest.mark.parametrize("is_offline", [False, True])
def test_a_file_from_xet_storage_loads(is_offline, store, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", is_offline)
    share(MODEL, MODEL)
    assert (model_files.locate("hf://me/model/m.bin").read_bytes(), store.requests) == (MODEL, [])


def test_a_damaged_shared_blob_is_left_alone_and_not_used():
    shared = share(MODEL, MODEL[::-1])
    with pytest.raises(ResourceError, match="wrong SHA-256"):
        model_files.locate("hf://me/model/m.bin")
    assert (model_files.locate("hf://me/model/m.bin").read_bytes(), shared.read_bytes()) == (MODEL, MODEL[::-1])


@pytest.mark.parametrize("revision", ["refs/pr/3", "refs%2Fpr%2F3", "team%2Fnext", COMMIT])
def test_revisions(revision, hub):
    hub.revisions.remove("main")
    for scope in contextlib.nullcontext(), model_files.offline():
        with scope:
            assert model_files.locate(f"hf://me/model@{revision}/wiki/en.arpa.bin").read_bytes() == MODEL[1000:]
            assert tokenizer_files.pin(f"me/model@{revision}") == sha256(FILES["tokenizer.json"])
            assert (files.folder(files.pin(f"hf://me/model@{revision}")) / "config.json").read_text() == "{}"


def test_a_file_in_a_dataset(hub):
    assert model_files.locate("hf://datasets/me/model/m.bin").read_bytes() == MODEL
    assert hub.requests[0].path == "/datasets/me/model/resolve/main/m.bin"


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("hf://me/model/other.bin", "has no such file"),
        ("hf://me/model@team/next/m.bin", "no such revision.*%2F"),
        ("hf://me/other/m.bin", "no such repository"),
        ("hf://me/model", "names no file"),
        ("hf://me", "no place on the hub"),
    ],
)
def test_what_is_not_there(name, message):
    with pytest.raises(ResourceError, match=message):
        model_files.locate(name)


@pytest.mark.parametrize("access", ["gated", "private"])
@pytest.mark.parametrize("kind", ["kenlm", "transformers"])
def test_a_token_opens_a_repository_and_goes_nowhere_else(access, kind, hub, store, monkeypatch, capfd, caplog):
    monkeypatch.setattr(logging.getLogger("huggingface_hub"), "propagate", True)
    hub.access = access
    with pytest.raises(ResourceError, match=f"is {access}.*HF_TOKEN"):
        KINDS[kind]()
    monkeypatch.setenv("HF_TOKEN", TOKEN)
    store.mishaps = [("cut", 10), *OUTAGE]
    with pytest.raises(ResourceError) as failure:
        KINDS[kind]()
    KINDS[kind]()
    said = [*traceback.format_exception(failure.value), *capfd.readouterr(), caplog.text]
    said += [path.read_text("latin-1") for path in Path().rglob("*") if path.is_file()]
    assert [text for text in said if TOKEN in text or SIGNATURE in text] == []
    assert {request.headers["Authorization"] for request in store.requests} == {None}


@pytest.mark.parametrize("has_safetensors", [True, False])
def test_one_format_of_weights_is_fetched(has_safetensors, hub):
    hub.files = {name: one for name, one in FILES.items() if has_safetensors or not name.startswith("model-")}
    weights = ["model-1.safetensors", "model-2.safetensors"] if has_safetensors else ["pytorch_model.bin"]
    found = sorted(path.name for path in files.folder(files.pin("hf://me/model")).iterdir())
    assert (found, len(hub.store.starts)) == (["config.json", *weights, "tokenizer.json"], len(weights))


def test_a_partial_snapshot_is_no_model(store):
    tokenizer_files.pin("me/model")
    with model_files.offline(), pytest.raises(model_files.NotDownloaded):
        files.pin("hf://me/model")
    store.mishaps = [None, ("cut", 100), *OUTAGE]
    with pytest.raises(ResourceError, match="503"):
        files.pin("hf://me/model")
    with model_files.offline(), pytest.raises(model_files.NotDownloaded):
        files.pin("hf://me/model")
    assert (files.folder(files.pin("hf://me/model")) / "model-2.safetensors").read_bytes() == MODEL[3000:]
    assert store.starts[-1] == 100


def test_local_folders_ask_no_host(hub, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    write({"own/config.json": "{}", "own/tokenizer.json": FILES["tokenizer.json"].decode(), "own/en.sp.model": "a"})
    assert tokenizer_files.pin("~/own") == sha256(FILES["tokenizer.json"])
    assert language_models.pin("~/own", [])[1] == ["en"]
    with pytest.raises(ResourceError, match="not in the cache"):
        language_models._paths("0" * 64, "en")
    with pytest.raises(ResourceError, match="~/own has no weights"):
        files.pin("~/own")
    for misspelt in "onw/tokenizer.json", "./onw":
        with pytest.raises(ResourceError, match="There is no tokenizer onw"):
            tokenizer_files.pin(misspelt)
    assert hub.requests == []


def test_a_fasttext_layout_is_named_by_the_code_that_writes_it(monkeypatch):
    before = pinning.folder(pinned := pinning.pin(str(TEST_MODEL)))
    source = shutil.copytree(Path(sources.__file__).parent, "udfs", ignore=shutil.ignore_patterns("__pycache__"))
    weights = Path(source, "fasttext/weights.py")
    weights.write_text(weights.read_text().replace("PADDING = 64", "PADDING = 128"))
    edited = sources.read(Path(source))
    monkeypatch.setattr(sources, "declared", lambda: edited)
    with pytest.raises(ResourceError, match="Build with its file once"):
        pinning.folder(pinned)
    assert pinning.pin(str(TEST_MODEL)) == pinned
    assert pinning.folder(pinned) != before
