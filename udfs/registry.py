"""The UDFs that SQL can call. Their modules are imported on first use: Numba is slow to start."""

import importlib
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from inspect import Parameter, Signature
from typing import Any


@dataclass(frozen=True)
class Udf:
    name: str
    parameters: tuple[str, ...] | None  # SQL types; None leaves them to the function's annotations
    returns: str | None
    version: str  # change it whenever results could change: stored tables are fingerprinted with it
    function: Callable[..., Any]
    takes_arrays: bool = True
    module: str = ""  # of one that is built in


def _lazy(module: str, name: str, takes: str, returns: str, version: str = "1") -> Udf:
    parameters, module = tuple(takes.split("; ")), f"glothouse.udfs.{module}"

    def call(*columns: Any) -> Any:
        return getattr(importlib.import_module(module), name)(*columns)

    # DuckDB counts a function's parameters.
    names = [Parameter(f"column_{place}", Parameter.POSITIONAL_ONLY) for place in range(len(parameters))]
    vars(call)["__signature__"] = Signature(names)
    return Udf(name, parameters, returns, version, call, module=module)


_UNICODE = f"unicode-{unicodedata.unidata_version}"

QUALITY_COUNTS = ("chars", "lines", "words", "content_words", "sentences", "stop_words")
QUALITY_SHARES = (
    *("dup_para_frac", "dup_para_char_frac", "dup_line_frac", "dup_line_char_frac"),
    *("line_punct_ratio", "short_line_ratio", "char_dup_ratio", "list_ratio"),
    *("mean_word_length", "hash_ratio", "ellipsis_ratio", "bullet_ratio", "end_ellipsis_ratio", "alphabetic_ratio"),
    *(f"top_{size}_gram" for size in range(2, 5)),
    *(f"duplicated_{size}_n_grams" for size in range(5, 11)),
)
_QUALITY = ", ".join([*(f"{name} INTEGER" for name in QUALITY_COUNTS), *(f"{name} DOUBLE" for name in QUALITY_SHARES)])

BUILT_IN = (
    _lazy("language", "predict_language", "TEXT; TEXT", "STRUCT(label TEXT, language TEXT, probability FLOAT)"),
    _lazy("classification", "classify", "TEXT; TEXT", "STRUCT(label TEXT, score FLOAT)"),
    _lazy("neural.causal", "predict_tokens", "TEXT; TEXT", "STRUCT(tokens INTEGER, correct INTEGER, bits DOUBLE)"),
    _lazy(
        "neural.causal",
        "continue_text",
        "TEXT; TEXT; BIGINT; BIGINT",
        "STRUCT(prompt TEXT, original TEXT, generated TEXT)",
    ),
    _lazy("overlap", "bleu", "TEXT; TEXT", "DOUBLE"),
    _lazy("overlap", "longest_shared_words", "TEXT; TEXT", "INTEGER"),
    _lazy("counts", "count_text", "TEXT", "STRUCT(letters INTEGER, words INTEGER)", f"1-{_UNICODE}"),
    _lazy("urls", "parse_url", "TEXT", "STRUCT(host TEXT, port TEXT, path TEXT)"),
    _lazy("blocklist", "is_listed", "TEXT; TEXT", "BOOLEAN"),
    _lazy("minhash", "minhash", "TEXT; TEXT; BIGINT; BIGINT", "BLOB", f"1-{_UNICODE}"),
    _lazy("minhash", "band_hashes", "BLOB; BIGINT; BIGINT", "UBIGINT[]"),
    _lazy("shingles", "simhash", "TEXT; TEXT; BIGINT", "UBIGINT", f"1-{_UNICODE}"),
    _lazy("shingles", "shingle_hashes", "TEXT; TEXT; BIGINT", "UBIGINT[]", f"1-{_UNICODE}"),
    _lazy("shingles", "word_span", "TEXT; TEXT; BIGINT; BIGINT", "TEXT", f"1-{_UNICODE}"),
    _lazy("sentences", "split_sentences", "TEXT; TEXT", "TEXT[]"),
    _lazy("roots.cleaning", "clean_text", "TEXT; BIGINT", "TEXT", f"1-{_UNICODE}"),
    _lazy(
        "roots.character_signals",
        "character_signals",
        "TEXT; BIGINT",
        "STRUCT(chars INTEGER, special DOUBLE, repetition DOUBLE)",
    ),
    _lazy(
        "roots.word_signals",
        "word_signals",
        "TEXT; TEXT; TEXT; BIGINT; TEXT; TEXT",
        "STRUCT(words INTEGER, repetition DOUBLE, closed_class DOUBLE, flagged DOUBLE)",
        f"1-{_UNICODE}",
    ),
    _lazy("roots.language_models", "sentence_pieces", "TEXT; TEXT; TEXT", "TEXT"),
    _lazy("roots.language_models", "perplexity", "TEXT; TEXT; TEXT", "DOUBLE"),
    _lazy(
        "pii.redaction",
        "find_pii",
        "TEXT; TEXT",
        "STRUCT(text TEXT, found TEXT[], emails INTEGER, users INTEGER, ip_addresses INTEGER, keys INTEGER)",
        f"1-{_UNICODE}",
    ),
    _lazy("web.signals", "quality_signals", "TEXT; TEXT; TEXT; BIGINT; BIGINT", f"STRUCT({_QUALITY})", f"1-{_UNICODE}"),
    _lazy("web.texts", "trimmed_lines", "TEXT", "STRUCT(text TEXT, is_repeat BOOLEAN)[]"),
    _lazy("web.texts", "repair_text", "TEXT", "TEXT"),
    _lazy("web.token_counts", "token_count", "TEXT; TEXT", "INTEGER"),
    _lazy("cuts", "cut_bytes", "TEXT; STRUCT(start_byte INTEGER, end_byte INTEGER)[]", "TEXT"),
    _lazy("cuts", "without_lines", "TEXT; INTEGER[]", "TEXT"),
)

# Memos that UDFs keep between calls. Emptied before each shard, whose cost then depends on no other.
forgetters: list[Callable[[], None]] = []
