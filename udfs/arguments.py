"""Arguments that are settings, or name a model or a list, and so are nearly always the same on every row."""

import functools
from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc


def with_settings(function: Callable[..., pa.Array]) -> Callable[..., pa.Array]:
    """Let `function(rows, *settings)` take each setting as a column: it is called once for each distinct set."""

    @functools.wraps(function)
    def call(rows: pa.Array, *columns: pa.Array) -> pa.Array:
        varying = [one for one in columns if not pc.all(pc.equal(one, one[0])).as_py()]
        if not varying:
            return function(rows, *(column[0].as_py() for column in columns))
        codes = np.stack([one.dictionary_encode().indices.to_numpy() for one in varying])
        order = np.lexsort(codes)
        groups = np.split(order, np.flatnonzero(np.diff(codes[:, order]).any(0)) + 1)
        results = [function(rows.take(group), *(column[group[0]].as_py() for column in columns)) for group in groups]
        return pa.concat_arrays(results).take(np.argsort(order))

    return call
