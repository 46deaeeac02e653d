"""The one interface to a warehouse's bytes, in a folder or in a bucket.

A key is a path inside the warehouse, such as `versions/3.json`. Failures are raised as OSError.
"""

import abc
import contextlib
import errno
import os
import socket
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, NamedTuple, TypeVar

from glothouse.core import sqltext
from glothouse.core.errors import GlothouseError

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

T = TypeVar("T")
_REQUESTS_AT_ONCE = 16
LOCK = "lock"  # the writer's
SCRATCH = "scratch"  # keys under it pass between workers, and last as long as the writer's lock
READ_ONLY = errno.EROFS, errno.EACCES, errno.EPERM  # the errors that someone gets who may not write


class Info(NamedTuple):
    size: int
    stamp: int  # changes when the file is written


class Locked(GlothouseError):
    """Another process has the right to write."""


def this_process() -> str:
    return f"process {os.getpid()} on {socket.gethostname()}"


class Files(abc.ABC):
    root: str  # an absolute path, or s3://bucket/prefix
    is_local: bool

    def address(self, key: str) -> str:
        return f"{self.root}/{key}"

    def sql_path(self, key: str) -> str:
        """What DuckDB reads, on a connection that `attach` was given."""
        return sqltext.exact_path(self.address(key))

    def get(self, key: str) -> bytes | None:
        try:
            return self.read(key)
        except FileNotFoundError:
            return None

    def each(self, function: Callable[[str], T], names: Iterable[str]) -> list[T]:
        """Map a function that uses these files. Requests to a bucket are made side by side."""
        if self.is_local:
            return list(map(function, names))
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(_REQUESTS_AT_ONCE) as threads:
            return list(threads.map(function, names))

    def put(self, draft: Path, key: str) -> Info:
        """Store a local file, which is gone afterwards. For a folder it must lie on the same file system."""
        info = self.settle(self.stage(draft, key), key)
        draft.unlink(missing_ok=True)
        return info

    def share(self, draft: Path, key: str) -> None:
        """As `put`, for a key under SCRATCH, which need not outlast a power cut."""
        self.put(draft, key)

    @abc.abstractmethod
    def attach(
        self, connection: "DuckDBPyConnection", soon: Sequence[str] = (), on_missing: Callable[[], object] = object
    ) -> None:
        """Let DuckDB read these files. Those that it will open `soon`, one by one, are asked for side by side.

        Where a reader can lack a lease, `on_missing` is called if a file is gone, and may raise an error that says why.
        """

    @abc.abstractmethod
    def read(self, key: str) -> bytes: ...

    @abc.abstractmethod
    def open(self, key: str) -> BinaryIO:
        """For reading, from any place in it."""

    @abc.abstractmethod
    def download(self, key: str, target: Path) -> None: ...

    @abc.abstractmethod
    def stat(self, key: str) -> Info | None: ...

    @abc.abstractmethod
    def stats(self, folder: str) -> Callable[[str], Info | None]:
        """`stat` for many keys in one folder."""

    @abc.abstractmethod
    def listing(self, folder: str) -> dict[str, Info]:
        """The files right in a folder, by name."""

    @abc.abstractmethod
    def folders(self, folder: str) -> list[str]:
        """The names of the folders right in a folder."""

    @abc.abstractmethod
    def write(self, key: str, content: bytes) -> None:
        """Whole or not at all, and for good. The caller holds a lock that covers the key, as for all that follows."""

    @abc.abstractmethod
    def create(self, key: str, content: bytes) -> bool:
        """As `write`, unless the key is taken. Readers can lease what it makes."""

    @abc.abstractmethod
    def append(self, key: str, content: bytes) -> None:
        """A bucket has to write the whole file again, so append in batches."""

    @abc.abstractmethod
    def stage(self, draft: Path, key: str) -> Path:
        """The quick half of `put`. Gives the place where this machine can read the file meanwhile."""

    @abc.abstractmethod
    def settle(self, staged: Path, key: str) -> Info:
        """The slow half, for any thread. After it, every machine sees the file, and it outlasts a power cut."""

    @abc.abstractmethod
    def delete(self, keys: Iterable[str]) -> None:
        """Keys that are not there are passed over."""

    @abc.abstractmethod
    def clear(self, folder: str) -> None:
        """Delete a folder with all that is in it."""

    @abc.abstractmethod
    def lock(self, key: str) -> contextlib.AbstractContextManager[None]:
        """Wait for a lock that others hold briefly. A holder that dies loses it."""

    @abc.abstractmethod
    def writing(self) -> contextlib.AbstractContextManager[Path]:
        """Take the writer's lock, or raise `Locked`. Gives an empty local folder for drafts."""

    @abc.abstractmethod
    def lease(self, key: str) -> Callable[[], object]:
        """Protect a file from `delete_unless_leased`, until the result is called or the process dies.

        Whoever may not write gets no protection, and no error.
        """

    @abc.abstractmethod
    def delete_unless_leased(self, key: str) -> bool: ...
