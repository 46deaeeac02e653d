"""Arguments that are settings, or name a model or a list, and so are nearly always the same on every row."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from glothouse.udfs.buffers import Array


def distinct(*columns: pa.Array) -> tuple[list[tuple[Any, ...]], Array]:
    """The distinct sets of settings, and which of them each row has."""
    which, firsts = np.zeros(len(columns[0]), np.int64), np.zeros(1, np.int64)
    for column in columns:
        if not pc.all(pc.equal(column, column[0])).as_py():
            codes = which * len(column) + column.dictionary_encode().indices.to_numpy()
            _, firsts, which = np.unique(codes, return_index=True, return_inverse=True)
    values = ([one[0].as_py()] if len(firsts) == 1 else one.take(firsts).to_pylist() for one in columns)
    return list(zip(*values, strict=True)), which


def with_settings(function: Callable[..., pa.Array]) -> Callable[..., pa.Array]:
    """Let `function(rows, *settings)` take each setting as a column: it is called once for each distinct set."""

    @functools.wraps(function)
    def call(rows: pa.Array, *columns: pa.Array) -> pa.Array:
        settings, which = distinct(*columns)
        if len(settings) == 1:
            return function(rows, *settings[0])
        order = np.argsort(which, kind="stable")
        groups = np.split(order, np.bincount(which).cumsum()[:-1])
        results = [function(rows.take(group), *own) for group, own in zip(groups, settings, strict=True)]
        return pa.concat_arrays(results).take(np.argsort(order))

    return call
