"""SentencePiece and KenLM models by language: `<language>.sp.model`, and `<language>.arpa.bin` or `.arpa`."""

import functools
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa

from glothouse.udfs import cache, characters, model_files
from glothouse.udfs.arguments import with_settings
from glothouse.udfs.declare import udf
from glothouse.udfs.errors import ResourceError, require


def pin(place: str, languages: Sequence[str]) -> tuple[str, list[str], list[str]]:
    """The name that UDFs find the models by, the languages with a tokenizer, and those with both models."""
    if place.startswith("hf://"):
        if not languages:
            raise ResourceError(f"Each model in {place} is large: name the ones to download in roots.model_languages.")
        require("perplexity", place, "sentencepiece", "kenlm")  # before gigabytes are fetched
        names = [f"{one}.{end}" for one in languages for end in ("sp.model", "arpa.bin")]
        files = {name: model_files.locate(f"{place.rstrip('/')}/{name}") for name in names}
    else:
        folder = Path(place).expanduser()
        found = (path.name.removesuffix(".sp.model") for path in sorted(folder.glob("*.sp.model")))
        if not (languages := [one for one in found if one in languages or not languages]):
            raise ResourceError(f"{place} is no folder of models such as en.sp.model and en.arpa.bin.")
        files = {path.name: path for one in languages for path in _files(folder, one)}
    name = cache.link("language-models", files)
    scored = [one for one in languages if len(_paths(name, one)) == 2]
    require("perplexity", place, "sentencepiece", *["kenlm"] * bool(scored))
    return name, list(languages), scored


def _files(folder: Path, language: str) -> list[Path]:
    """The tokenizer if there is one, and then the scorer if there is one."""
    paths = [folder / f"{language}.{end}" for end in ("sp.model", "arpa.bin", "arpa")]
    return [path for path in paths if path.is_file()][:2] if paths[0].is_file() else []


def _paths(name: str, language: str) -> list[str]:
    if not name:
        return []
    if not (folder := cache.location(f"language-models/{name}")).is_dir():  # no document would get a perplexity
        raise ResourceError(f"The perplexity models are not in the cache, at {folder}. Build with their files once.")
    return list(map(str, _files(folder, language)))


@functools.cache
def _tokenizer(path: str) -> Any:
    import sentencepiece

    return sentencepiece.SentencePieceProcessor(model_file=path)


@functools.cache
def _scorer(path: str) -> Any:
    import kenlm

    config = kenlm.Config()
    config.load_method, config.show_progress = kenlm.LoadMethod.LAZY, False  # mapped, so workers share it
    config.arpa_complain = kenlm.ARPALoadComplain.NONE
    return kenlm.Model(path, config)


@functools.cache
def _replacements() -> dict[int, str]:
    pairs = (entry.split(">") for entry in characters.listing("roots_punctuation"))
    table = {int(old, 16): "".join(chr(int(code, 16)) for code in new.split("+")) for old, new in pairs}
    return dict.fromkeys(map(ord, characters.listed("roots_spaces")), " ") | table


def normalised(text: str) -> str:
    return re.sub(r"\d", "0", re.sub("[\0-\x1f\x7f-\x9f]", "", text).strip()).translate(_replacements())


@udf(["TEXT", "TEXT", "TEXT"], "TEXT", arrow=True)
@with_settings
def sentence_pieces(texts: pa.Array, language: str, models: str) -> pa.Array:
    """The normalised text in lower case, as pieces with a space between them; null without a model."""
    if not (paths := _paths(models, language)):
        return pa.nulls(len(texts), pa.string())
    tokenizer = _tokenizer(paths[0])
    return pa.array([" ".join(tokenizer.encode_as_pieces(normalised(text.lower()))) for text in texts.to_pylist()])


@udf(["TEXT", "TEXT", "TEXT"], "DOUBLE", arrow=True)
@with_settings
def perplexity(texts: pa.Array, language: str, models: str) -> pa.Array:
    """Of the normalised text's pieces as one sentence, to one decimal; null without a model."""
    paths = _paths(models, language)
    if len(paths) < 2:
        return pa.nulls(len(texts), pa.float64())
    tokenizer, scorer = _tokenizer(paths[0]), _scorer(paths[1])
    sentences = (" ".join(tokenizer.encode_as_pieces(normalised(text))) for text in texts.to_pylist())
    return pa.array([round(10 ** (-scorer.score(one) / (len(one.split()) + 1)), 1) for one in sentences])
