"""Load a model once, on a GPU if there is one, and group texts into batches."""

import contextlib
import functools
import itertools
import os
import threading
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from glothouse.udfs.errors import ResourceError, require
from glothouse.udfs.neural import files

_USUAL_CONTEXT, _NO_LIMIT = 512, 1 << 30
_LONGEST_EAGER = 1024  # its memory grows with the square of the length
_LOCK = threading.Lock()


class Loaded(NamedTuple):
    tokenizer: Any
    model: Any
    context: int  # the most tokens that it takes


@contextlib.contextmanager
def using(reference: str, kind: str, precision: str = "highest") -> Iterator[Loaded]:
    """One thread at a time: torch has threads of its own, and its precision is a setting of the whole process.

    With "medium", products of matrices are made in bfloat16 where the hardware has it.
    """
    require("neural", reference, "torch", "transformers")
    import torch

    with _LOCK, torch.inference_mode():
        before = torch.get_float32_matmul_precision()
        torch.set_float32_matmul_precision(precision)
        try:
            yield _load(reference, kind)
        finally:
            torch.set_float32_matmul_precision(before)


@functools.cache
def _load(reference: str, kind: str) -> Loaded:
    import torch
    import transformers

    pinned = files.pin(reference)
    place, trust = files.folder(pinned), {"trust_remote_code": pinned.endswith(files.TRUSTED)}
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(place, **trust)
        model, report = getattr(transformers, f"AutoModelFor{kind}").from_pretrained(
            place, dtype=torch.float32, output_loading_info=True, **trust
        )
    except Exception as error:  # the library raises many kinds
        raise ResourceError(f"Cannot load {reference} ({' '.join(str(error).split())[:300]}).") from error
    # transformers would go on with random weights, or with a tokenizer that knows no word.
    if missing := sorted(report["missing_keys"]):
        raise ResourceError(f"{reference} is no trained model for {kind}: it lacks the weights {missing[0]}.")
    if len(tokenizer) <= len(tokenizer.all_special_tokens):
        raise ResourceError(f"{reference} lacks its tokenizer's files.")
    stated = tokenizer.model_max_length if tokenizer.model_max_length < _NO_LIMIT else _USUAL_CONTEXT
    context = min(stated, getattr(model.config, "max_position_embeddings", None) or stated)
    if torch.cuda.is_available():
        model.to(f"cuda:{int(os.environ.get('GLOTHOUSE_WORKER', 0)) % torch.cuda.device_count()}")
    elif context <= _LONGEST_EAGER:
        model.set_attn_implementation("eager")  # the fused kernel has no quick bfloat16 on every CPU
    return Loaded(tokenizer, model, context)


def batches(lengths: Sequence[int], most_tokens: int) -> Iterator[list[int]]:
    """The places of texts of one length, so many at a time. Those without a token are left out."""
    order = sorted(filter(lengths.__getitem__, range(len(lengths))), key=lengths.__getitem__)
    for length, group in itertools.groupby(order, lengths.__getitem__):
        while batch := list(itertools.islice(group, max(most_tokens // length, 1))):
            yield batch


def openings(loaded: Loaded, texts: Sequence[str], tokens: int) -> list[str]:
    """Enough of each text for twice so many tokens, so that a book costs no more than a page."""

    def opening(text: str) -> str:
        size = 16 * tokens
        while size < len(text) and len(loaded.tokenizer.encode(text[:size])) < 2 * tokens:
            size *= 8
        return text[:size]

    return list(map(opening, texts))
