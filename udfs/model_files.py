"""Find a model file by its published name, its place on a hub, or its path."""

import contextlib
import contextvars
import hashlib
import json
import os
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from glothouse.udfs import cache, memo
from glothouse.udfs.errors import ResourceError


class OnHub(NamedTuple):
    id: str
    path_in_repo: str


class Published(NamedTuple):
    url: str
    sha256: str


_FASTTEXT = "https://dl.fbaipublicfiles.com/fasttext/supervised-models"
PUBLISHED = {
    "lid.176.bin": Published(
        f"{_FASTTEXT}/lid.176.bin", "7e69ec5451bc261cc7844e49e4792a85d7f09c06789ec800fc4a44aec362764e"
    ),
    "lid.176.ftz": Published(
        f"{_FASTTEXT}/lid.176.ftz", "8f3472cfe8738a7b6099e8e999c3cbfae0dcd15696aac7d7738a8039db603e83"
    ),
}
# What cannot change: the files of a commit, and GPT-2's tokenizer, which the recipes name by default.
_SETTLED = re.compile(r"hf://([^@]+@[0-9a-f]{40}/.+|openai-community/gpt2/tokenizer\.json)")
_OFFLINE = contextvars.ContextVar("offline", default=False)


class NotDownloaded(ResourceError):
    """A model that would have to be downloaded, under `offline()`."""

    def __init__(self, reference: str) -> None:
        super().__init__(f"{reference} is not downloaded yet. A build downloads it.")
        self.reference = reference


@contextlib.contextmanager
def offline() -> Iterator[None]:
    """Use the models that are cached, contact no host, and raise `NotDownloaded` for the others."""
    before = _OFFLINE.set(True)
    try:
        yield
    finally:
        _OFFLINE.reset(before)


def is_offline() -> bool:
    return _OFFLINE.get()


def locate(reference: str) -> Path:
    if reference.startswith("hf://"):
        return _hub_file(reference)
    if reference in PUBLISHED:
        return _published(reference)
    path = Path(reference).expanduser()
    if not path.is_file():
        raise ResourceError(
            f"There is no model file {reference}. Give a path, hf://owner/repo[/file], or {' or '.join(PUBLISHED)}."
        )
    return path


def downloaded(sha256: str) -> Path:
    """Where a published model is kept."""
    return cache.location(f"downloads/{sha256}")


def _published(name: str) -> Path:
    url, sha256 = PUBLISHED[name]
    if not (path := downloaded(sha256)).exists():
        if is_offline():
            raise NotDownloaded(name)
        from glothouse.udfs import downloads

        downloads.patiently(url, f"--lid-model ./{name}", lambda: downloads.fetch(url, url, sha256, path, {}))
    return path


def on_hub(reference: str) -> OnHub:
    """The parts of an `hf://` reference. They are remembered, as the hub's client is slow to import."""

    def parsed() -> OnHub:
        from glothouse.udfs import hub

        return OnHub((place := hub.parse(reference)).id, place.path_in_repo)

    return OnHub(*memo.remembered(f"hub/{_digest(reference)}.parts", parsed))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def _hub_file(reference: str) -> Path:
    """Asking takes a third of a second, so the answer is kept for a file that cannot change."""
    if not _SETTLED.fullmatch(reference):
        return _asked(reference)
    note = cache.location(f"hub/{_digest(os.environ.get('HF_ENDPOINT', '') + reference)}.file")
    with contextlib.suppress(OSError, ValueError):  # there is none, or its file is gone
        name, checksum = json.loads(note.read_text())
        if cache.checksum(Path(name)) == checksum:
            return Path(name)
    path = _asked(reference)
    if not is_offline():
        with contextlib.suppress(OSError):
            note.parent.mkdir(parents=True, exist_ok=True)
            note.write_text(json.dumps([str(path), cache.checksum(path)]))
    return path


def _asked(reference: str) -> Path:
    from glothouse.udfs import hub

    if not (place := hub.parse(reference)).path_in_repo:
        raise ResourceError(f"{reference} names no file. Write hf://owner/repo/file or hf://owner/repo@revision/file.")
    return _from_hub(reference, lambda: hub.file(place, is_offline()))


def hub_folder(reference: str, small: Sequence[str], large: Sequence[str]) -> Path:
    from glothouse.udfs import hub

    place = hub.parse(reference)
    return _from_hub(reference, lambda: hub.folder(place, small, large, is_offline()))


def _from_hub(reference: str, find: Callable[[], Path]) -> Path:
    from glothouse.udfs import downloads

    place = on_hub(reference)
    try:
        return downloads.patiently(reference, f"./{Path(place.path_in_repo or place.id).name}", find)
    except ResourceError:
        if is_offline():
            raise NotDownloaded(reference) from None
        raise
