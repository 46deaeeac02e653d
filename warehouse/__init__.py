"""A SQL-centric warehouse for building text corpora from the web."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from glothouse.builder import build, remove
    from glothouse.connection import connect
    from glothouse.errors import GlothouseError
    from glothouse.exporter import export
    from glothouse.ibis_backend import connect_ibis
    from glothouse.user_udfs import udf

__all__ = ["GlothouseError", "build", "connect", "connect_ibis", "export", "remove", "udf"]

_MODULES = {
    "GlothouseError": "errors",
    "build": "builder",
    "connect": "connection",
    "connect_ibis": "ibis_backend",
    "export": "exporter",
    "remove": "builder",
    "udf": "user_udfs",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that the command line starts quickly."""
    if name not in _MODULES:
        raise AttributeError(f"module 'glothouse' has no attribute {name!r}")
    return getattr(importlib.import_module(f"glothouse.{_MODULES[name]}"), name)
