"""Name a classifier by its content, so that SQL which uses it changes exactly when the model does."""

from pathlib import Path

from glothouse.udfs import cache, model_files

_PINNED = "sha256:"


def pin(reference: str) -> str:
    """Fetch, check and lay out a model. Returns the name that UDFs then find it by."""
    if reference.startswith(_PINNED):
        return reference
    path = model_files.locate(reference)
    pinned = _PINNED + cache.checksum(path)

    def lay_out(target: Path) -> None:
        from glothouse.udfs.fasttext import file, weights

        weights.lay_out(file.read(path), target)

    cache.entry(_entry(pinned), lay_out)
    return pinned


def folder(reference: str) -> Path:
    return cache.location(_entry(pin(reference)))


def _entry(pinned: str) -> str:
    return f"fasttext-1/{pinned.removeprefix(_PINNED)}"
