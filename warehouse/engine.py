"""A DuckDB connection that knows the UDFs and macros."""

import glob
import re
import sys
from collections.abc import Iterable, Mapping
from importlib.abc import MetaPathFinder
from typing import TYPE_CHECKING, Any

from glothouse import sqltext
from glothouse.errors import explained
from glothouse.udfs.registry import Udf

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


def new_connection(udfs: Iterable[Udf], macros: Mapping[str, str], **config: Any) -> "DuckDBPyConnection":
    import duckdb

    connection = duckdb.connect(config=config)
    for udf in udfs:
        with explained(f"The UDF {udf.name}"):
            _register(connection, udf)
    everything = " ".join(f"{name}()" for name in macros)
    for name, statement in sqltext.macros_called(everything, macros).items():
        with explained(f"The macro {name}"):
            connection.execute(replacing(statement))
    return connection


def _register(connection: Any, udf: Udf) -> None:
    parameters = None if udf.parameters is None else list(udf.parameters)
    kind = "arrow" if udf.takes_arrays else "native"
    connection.create_function(udf.name, udf.function, parameters, udf.returns, type=kind)


def replacing(create_macro: str) -> str:
    return re.sub(r"(?i)^create (or replace )?", "create or replace ", create_macro)


def read_parquet(paths_sql: str) -> str:
    return f"from read_parquet({paths_sql}, hive_partitioning = false)"


def exact_path(path: object) -> str:
    """DuckDB takes a path for a glob."""
    return glob.escape(str(path))


class _NoPandas(MetaPathFinder):
    def find_spec(self, name: str, path: object, target: object = None) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name)


def skip_pandas() -> None:
    """Save a third of a second in our own processes: pyarrow imports pandas to see if a list is a Series.

    Told once that there is none, it asks again only when pandas is really wanted.
    """
    import pyarrow as pa

    sys.meta_path.insert(0, finder := _NoPandas())
    try:
        pa.array([])
    finally:
        sys.meta_path.remove(finder)
