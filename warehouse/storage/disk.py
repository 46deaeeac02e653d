"""A warehouse's files in a folder. The system frees its locks and leases when their holder dies."""

import contextlib
import fcntl
import functools
import os
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from glothouse.core.errors import explained
from glothouse.storage.files import LOCK, READ_ONLY, SCRATCH, Files, Info, Locked, this_process

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


def sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


class Disk(Files):
    is_local = True

    def __init__(self, folder: Path) -> None:
        self.root, self._folder = str(folder), folder

    def attach(
        self, connection: "DuckDBPyConnection", soon: Sequence[str] = (), on_missing: Callable[[], object] = object
    ) -> None:
        pass

    def read(self, key: str) -> bytes:
        return (self._folder / key).read_bytes()

    def open(self, key: str) -> BinaryIO:
        return (self._folder / key).open("rb")

    def download(self, key: str, target: Path) -> None:
        shutil.copyfile(self._folder / key, target)

    def stat(self, key: str) -> Info | None:
        try:
            found = os.stat(f"{self.root}/{key}")  # noqa: PTH116 - pathlib takes five times as long
        except (FileNotFoundError, NotADirectoryError):
            return None
        return Info(found.st_size, found.st_mtime_ns)

    def stats(self, folder: str) -> Callable[[str], Info | None]:
        return self.stat

    def listing(self, folder: str) -> dict[str, Info]:
        names = (entry.name for entry in self._entries(folder) if not entry.is_dir())
        return {name: info for name in names if (info := self.stat(f"{folder}/{name}"))}

    def folders(self, folder: str) -> list[str]:
        return [entry.name for entry in self._entries(folder) if entry.is_dir()]

    def _entries(self, folder: str) -> list[os.DirEntry[str]]:
        try:
            return list(os.scandir(self._folder / folder))
        except (FileNotFoundError, NotADirectoryError):
            return []

    def write(self, key: str, content: bytes) -> None:
        path = self._made_room_for(key)
        draft = path.with_name(f".{path.name}.draft")  # the next write replaces one that a crash left
        with explained(f"Cannot write {path}"):
            draft.write_bytes(content)
            sync(draft)
            draft.replace(path)
            sync(path.parent)

    def create(self, key: str, content: bytes) -> bool:
        if is_free := not self.stat(key):
            self._made_room_for(key)
            self._lease_path(key).touch()  # for readers who may not write
            self.write(key, content)
        return is_free

    def append(self, key: str, content: bytes) -> None:
        with explained(f"Cannot write {self.address(key)}"), self._made_room_for(key).open("ab") as file:
            file.write(content)

    def put(self, draft: Path, key: str) -> Info:
        sync(draft)  # it may replace a file that is in use
        info = super().put(draft, key)
        sync((self._folder / key).parent)
        return info

    def share(self, draft: Path, key: str) -> None:
        self.stage(draft, key)

    def stage(self, draft: Path, key: str) -> Path:
        return draft.replace(self._made_room_for(key))

    def settle(self, staged: Path, key: str) -> Info:
        sync(staged)
        found = staged.stat()
        return Info(found.st_size, found.st_mtime_ns)

    def _made_room_for(self, key: str) -> Path:
        path = Path(address := self.address(key))
        if not os.path.isdir(address.rpartition("/")[0]):  # noqa: PTH112 - a quarter of the time of pathlib's mkdir
            path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def delete(self, keys: Iterable[str]) -> None:
        for key in keys:
            (self._folder / key).unlink(missing_ok=True)

    def clear(self, folder: str) -> None:
        with contextlib.suppress(FileNotFoundError):
            shutil.rmtree(self._folder / folder)

    @contextlib.contextmanager
    def lock(self, key: str) -> Iterator[None]:
        with self._made_room_for(key).open("a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield

    @contextlib.contextmanager
    def writing(self) -> Iterator[Path]:
        is_new, scratch = not self._folder.exists(), self._folder / SCRATCH
        with (path := self._made_room_for(LOCK)).open("a+") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                holder = path.read_text() or "another process"
                raise Locked(f"is locked by {holder}. Wait for it to finish.") from None
            lock.truncate(0)
            print(this_process(), end="", file=lock, flush=True)
            shutil.rmtree(scratch, ignore_errors=True)
            scratch.mkdir(exist_ok=True)
            try:
                yield scratch
            finally:
                shutil.rmtree(scratch, ignore_errors=True)
                if is_new and list(self._folder.iterdir()) == [path]:  # a failed first call leaves nothing
                    shutil.rmtree(self._folder)

    def lease(self, key: str) -> Callable[[], object]:
        try:
            descriptor = os.open(self._lease_path(key), os.O_RDONLY | os.O_CREAT, 0o666)  # a copy may have skipped it
        except OSError as error:
            if error.errno not in READ_ONLY:
                raise
            return lambda: None
        fcntl.flock(descriptor, fcntl.LOCK_SH)
        return functools.partial(os.close, descriptor)

    def delete_unless_leased(self, key: str) -> bool:
        with self._lease_path(key).open("a") as lease:
            try:
                fcntl.flock(lease, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                return False
            (self._folder / key).unlink()
            self._lease_path(key).unlink()
        return True

    def _lease_path(self, key: str) -> Path:
        return (self._folder / key).with_suffix(".lease")
