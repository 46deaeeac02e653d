"""Arguments that name a model or a list, and so are nearly always the same on every row."""

from collections.abc import Callable

import pyarrow as pa
import pyarrow.compute as pc


def per_value(function: Callable[[pa.Array, str], pa.Array], rows: pa.Array, names: pa.Array) -> pa.Array:
    """`function(rows, name)` for the rows of each distinct name, in the rows' order."""
    if pc.all(pc.equal(names, names[0])).as_py():
        return function(rows, names[0].as_py())
    groups = {name.as_py(): pc.indices_nonzero(pc.equal(names, name)) for name in names.unique()}
    results = pa.concat_arrays([function(rows.take(group), name) for name, group in groups.items()])
    return results.take(pc.sort_indices(pa.concat_arrays(list(groups.values()))))
