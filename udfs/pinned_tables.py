"""Tables that are too large to be written into a model's SQL."""

import pyarrow as pa

from glothouse.udfs import cache
from glothouse.udfs.declare import udf
from glothouse.udfs.errors import ResourceError


@udf(["TEXT"], "TEXT", arrow=True)
def pinned_table(names: pa.Array) -> pa.Array:
    """The rows, as JSON, of a file that a template has read."""
    paths = [cache.location(f"tables/{name}") for name in names.to_pylist()]
    for path in (one for one in paths if not one.exists()):
        raise ResourceError(f"A table of parameters is not in the cache, at {path}. Build the recipe here once.")
    return pa.array([path.read_text() for path in paths], pa.string())
