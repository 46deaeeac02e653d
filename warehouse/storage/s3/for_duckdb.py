"""The file system through which DuckDB reads s3:// addresses. Its own would be an extension to download."""

import contextlib
import fnmatch
import functools
import glob
import re
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from typing import Any

from fsspec import AbstractFileSystem

from glothouse.storage.s3.client import Client, stamp
from glothouse.storage.s3.reader import Object

_REMEMBERED, _FRESH_SECONDS = 64, 10  # DuckDB opens a file several times in a query


@contextlib.contextmanager
def _noticing(on_missing: Callable[[], object]) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        on_missing()
        raise


class _File:
    """DuckDB's threads each seek and read on one handle, and a request lets another in between."""

    def __init__(self, source: Object, on_missing: Callable[[], object]) -> None:
        self._source, self._on_missing, self._places = source, on_missing, defaultdict[int, int](int)

    def tell(self) -> int:
        return self._places[threading.get_ident()]

    def seek(self, offset: int) -> None:
        self._places[threading.get_ident()] = offset

    def read(self, size: int = -1) -> bytes:
        with _noticing(self._on_missing):
            content = self._source.read(self.tell(), size)
        self._places[threading.get_ident()] += len(content)
        return content

    def close(self) -> None:
        pass


class FileSystem(AbstractFileSystem):  # type: ignore[misc]
    protocol, cachable = "s3", False

    def __init__(self, foreseen: int = 0, on_missing: Callable[[], object] = object) -> None:
        super().__init__()
        self._started, self._on_missing = time.monotonic(), on_missing
        self._client = functools.cache(Client)
        self._remembered = functools.lru_cache(_REMEMBERED + foreseen)(self._fetch)

    def _split(self, path: str) -> tuple[Client, str]:
        bucket, _, key = path.removeprefix("s3://").partition("/")
        return self._client(f"s3://{bucket}"), key

    def _fetch(self, path: str, period: object) -> Object:
        source = Object(*self._split(path))
        with _noticing(self._on_missing):
            source.meta  # noqa: B018 - it asks
        return source

    def _object(self, path: str) -> Object:
        return self._remembered(path, ((time.monotonic() - self._started) // _FRESH_SECONDS, Client.replacements))

    def foresee(self, path: str) -> None:
        with contextlib.suppress(FileNotFoundError):  # DuckDB will say so
            self._object(path)

    def open(self, path: str, mode: str = "rb", **_: Any) -> _File:
        if mode != "rb":
            raise PermissionError(f"SQL cannot write to {path}. Write a local file, or use `glothouse export`.")
        return _File(self._object(path), self._on_missing)

    def info(self, path: str, **_: Any) -> dict[str, Any]:
        return {"name": path, "size": self._object(path).meta["size"], "type": "file"}

    def modified(self, path: str) -> datetime:
        """DuckDB's cache tells versions apart by this. The true time has only seconds, so it is made from the ETag."""
        return datetime.fromtimestamp(stamp(self._object(path).meta["e_tag"]) % 10**9, UTC)

    def glob(self, path: str, **_: Any) -> list[str]:
        """A plain name costs no request."""
        if glob.escape(plain := re.sub(r"\[([*?[])\]", r"\1", path)) == path:
            return [plain]
        client, pattern = self._split(path)
        keys = (one["path"] for one in client.walk(re.split(r"[*?[]", pattern)[0].rpartition("/")[0]))
        return [
            f"{client.address}/{key}"
            for key in keys
            if fnmatch.fnmatchcase(key, pattern.replace("**/", "*"))
            and ("**" in pattern or key.count("/") == pattern.count("/"))
        ]
