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


def _lazy(module: str, name: str, parameters: tuple[str, ...], returns: str, version: str) -> Udf:
    def call(*columns: Any) -> Any:
        function = getattr(importlib.import_module(f"glothouse.udfs.{module}"), name)
        return function(*(one.chunk(0) if one.num_chunks == 1 else one.combine_chunks() for one in columns))

    # DuckDB counts a function's parameters.
    names = [Parameter(f"column_{place}", Parameter.POSITIONAL_ONLY) for place in range(len(parameters))]
    vars(call)["__signature__"] = Signature(names)
    return Udf(name, parameters, returns, version, call)


_TEXT, _TWO_TEXTS = ("VARCHAR",), ("VARCHAR", "VARCHAR")
_UNICODE = f"unicode-{unicodedata.unidata_version}"

BUILT_IN = (
    _lazy("language", "predict_language", _TWO_TEXTS, "STRUCT(label TEXT, language TEXT, probability FLOAT)", "1"),
    _lazy("counts", "count_text", _TEXT, "STRUCT(letters INTEGER, words INTEGER)", f"1-{_UNICODE}"),
    _lazy("urls", "parse_url", _TEXT, "STRUCT(host TEXT, port TEXT, path TEXT)", "1"),
    _lazy("blocklist", "is_listed", _TWO_TEXTS, "BOOLEAN", "1"),
)

# Memos that UDFs keep between calls. Emptied before each shard, whose cost then depends on no other.
forgetters: list[Callable[[], None]] = []
