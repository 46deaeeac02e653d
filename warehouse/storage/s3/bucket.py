"""A warehouse's files under a prefix of a bucket. It relies on S3's strong consistency, of reads and of listings."""

import contextlib
import functools
import re
import shutil
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, cast

from glothouse.core.errors import GlothouseError, UsageError
from glothouse.storage import temporary
from glothouse.storage.files import LOCK, SCRATCH, Files, Info
from glothouse.storage.s3 import locks
from glothouse.storage.s3.client import Client, stamp
from glothouse.storage.s3.reader import Object, Reader

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection
    from obstore import ObjectMeta


def _info(meta: "ObjectMeta") -> Info:
    return Info(meta["size"], stamp(meta["e_tag"]))


def _name(key: str) -> str:
    return key.rpartition("/")[2]


class Bucket(Files):
    is_local = False

    def __init__(self, what: str, address: str) -> None:
        bucket, _, prefix = address.partition(":/")[2].lstrip("/").partition("/")
        if "@" in bucket or ":" in bucket or "?" in address:
            raise UsageError(
                f"{what}'s address must not hold credentials. Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY."
            )
        if not re.fullmatch(r"[\w.-]+", bucket, re.ASCII):
            raise UsageError(f"{what} cannot be at {address}. Give it as s3://BUCKET/PREFIX.")
        self.root = "/".join([f"s3://{bucket}", *filter(None, prefix.split("/"))])
        self._client = Client(self.root, guard=self._check_locks)
        self._held: list[locks.Lock] = []

    @functools.cached_property
    def _brief(self) -> Client:
        return Client(self.root, is_brief=True)

    def attach(
        self, connection: "DuckDBPyConnection", soon: Sequence[str] = (), on_missing: Callable[[], object] = object
    ) -> None:
        from glothouse.storage.s3.for_duckdb import FileSystem

        if not connection.filesystem_is_registered("s3"):
            connection.register_filesystem(system := FileSystem(len(soon), on_missing))
            self.each(system.foresee, map(self.address, soon))

    def read(self, key: str) -> bytes:
        return self._client.get(key).content

    def open(self, key: str) -> BinaryIO:
        return cast(BinaryIO, Reader(Object(self._client, key)))

    def download(self, key: str, target: Path) -> None:
        with self.open(key) as source, target.open("wb") as file:
            if (info := self.stat(key)) is None or info.size:  # an empty object has no ranges
                shutil.copyfileobj(source, file, 32 << 20)

    def stat(self, key: str) -> Info | None:
        try:
            return _info(self._client.head(key))
        except FileNotFoundError:
            return None

    def stats(self, folder: str) -> Callable[[str], Info | None]:
        return {one["path"]: _info(one) for one in self._client.walk(folder)}.get

    def listing(self, folder: str) -> dict[str, Info]:
        found = self._client.walk(folder) if folder else self._client.level("")["objects"]
        return {
            _name(one["path"]): _info(one) for one in found if one["path"].rpartition("/")[0] == folder and one["path"]
        }

    def folders(self, folder: str) -> list[str]:
        return list(map(_name, self._client.level(folder)["common_prefixes"]))

    def _check_locks(self) -> None:
        for lock in list(self._held):
            lock.check()

    def write(self, key: str, content: bytes) -> None:
        self._client.put(key, content)
        Client.replacements += 1

    def create(self, key: str, content: bytes) -> bool:
        for lock in list(self._held):
            lock.renew()
        return bool(self._client.swap(key, content, None))

    def append(self, key: str, content: bytes) -> None:
        self.write(key, (self.get(key) or b"") + content)

    def put(self, draft: Path, key: str) -> Info:
        info = super().put(draft, key)
        Client.replacements += 1
        return info

    def stage(self, draft: Path, key: str) -> Path:
        return draft

    def settle(self, staged: Path, key: str) -> Info:
        return Info(staged.stat().st_size, stamp(self._client.put(key, staged)))

    def delete(self, keys: Iterable[str]) -> None:
        self._client.delete(list(keys))

    def clear(self, folder: str) -> None:
        self.delete([one["path"] for one in self._client.walk(folder)])

    @contextlib.contextmanager
    def _holding(self, key: str, waits: bool) -> Iterator[Path]:
        with (
            temporary.folder(self.address(key)) as folder,
            (lock := locks.Lock(self._brief, key, folder)).held(waits),
        ):
            temporary.clear_abandoned(self.address(key))
            self._held.append(lock)
            try:
                yield folder
            finally:
                self._held.remove(lock)

    @contextlib.contextmanager
    def lock(self, key: str) -> Iterator[None]:
        with self._holding(key, waits=True):
            yield

    @contextlib.contextmanager
    def writing(self) -> Iterator[Path]:
        with self._holding(LOCK, waits=False) as folder:
            if self._client.swap(LOCK, uuid.uuid4().bytes, None):
                raise GlothouseError(
                    f"The server of {self.root} ignores conditional writes (If-None-Match), "
                    "so two writers could spoil the warehouse. Use one that has them."
                )
            self.clear(SCRATCH)
            try:
                yield folder
            finally:
                with contextlib.suppress(OSError, GlothouseError):  # the next writer clears it
                    self.clear(SCRATCH)

    def lease(self, key: str) -> Callable[[], object]:
        return locks.lease(self._brief, key)

    def delete_unless_leased(self, key: str) -> bool:
        with locks.closing(self._brief, key) as is_free:
            self.delete([key] * is_free)
        return is_free
