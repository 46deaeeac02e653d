"""Arguments that are settings, or name a model or a list, and so are nearly always the same on every row."""

import functools
from collections.abc import Callable

import pyarrow as pa
import pyarrow.compute as pc


def with_settings(function: Callable[..., pa.Array]) -> Callable[..., pa.Array]:
    """Let `function(rows, *settings)` take each setting as a column: it is called once for each distinct set."""

    @functools.wraps(function)
    def call(rows: pa.Array, *columns: pa.Array) -> pa.Array:
        varying = next((one for one in columns if not pc.all(pc.equal(one, one[0])).as_py()), None)
        if varying is None:
            return function(rows, *(column[0].as_py() for column in columns))
        groups = [pc.indices_nonzero(pc.equal(varying, value)) for value in varying.unique()]
        results = pa.concat_arrays([call(*(column.take(group) for column in (rows, *columns))) for group in groups])
        return results.take(pc.sort_indices(pa.concat_arrays(groups)))

    return call
