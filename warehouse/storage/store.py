"""A warehouse: its versions, its inputs and its lock. See docs/versions.md."""

import contextlib
import errno
import json
import os
import weakref
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from glothouse.core import sqltext
from glothouse.core.errors import GlothouseError, UsageError, local_path, unknown
from glothouse.core.manifest import FORMAT, Input, Manifest, Receipt
from glothouse.storage import migrations
from glothouse.storage.disk import Disk
from glothouse.storage.files import LOCK, Files, Locked

DEFAULT_FOLDER = "corpus"
TAGS = "tags.json"
T = TypeVar("T")


def files_at(what: str, place: str | Path) -> Files:
    """`what` is for an error, such as "A warehouse"."""
    if str(place).lower().startswith("s3:/"):  # a Path has only one slash left
        from glothouse.storage.s3.bucket import Bucket

        return Bucket(what, str(place))
    return Disk(local_path(what, place, "s3://BUCKET/PREFIX").absolute())


def version_key(version: int) -> str:
    return f"versions/{version}.json"


class Lease:
    """Keeps `gc` from freeing a version until this object is dropped."""

    def __init__(self, files: Files, version: int) -> None:
        self.version = version
        weakref.finalize(self, files.lease(key := version_key(version)))
        if not files.stat(key):  # `gc` came first
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), files.address(key))


class Store:
    scratch: Path  # a local folder for drafts, while the lock is held

    def __init__(self, place: str | Path) -> None:
        self.files = files_at("A warehouse", place)
        self.address = self.files.root
        self._given = place

    def versions(self) -> list[int]:
        names = (name.partition(".") for name in self.files.listing("versions"))
        return sorted(int(stem) for stem, _, suffix in names if stem.isdecimal() and suffix == "json")

    def lease(self, version: int) -> Lease:
        return Lease(self.files, version)

    def check_kept(self, version: int) -> None:
        """For a reader who misses a file. One who may not write has no lease."""
        if not self.files.stat(version_key(version)):
            raise GlothouseError(
                f"`gc` has deleted version {version} of {self._given} since it was opened, as a reader who may not "
                "write cannot hold it. Open the warehouse again, or have the version tagged before you read it."
            )

    def tags(self) -> dict[str, int]:
        return self.get_json(TAGS, dict[str, int]) or {}

    def manifest(self, at: str | int | None = None) -> Manifest:
        """A version by its number or tag, or else the newest."""
        versions = self.versions()
        if not versions:
            raise UsageError(
                f"There is no warehouse in {self._given}. Run `glothouse build INPUT`, or name one with -w."
            )
        names = {str(version): version for version in versions}
        if at is not None and str(at) not in names and str(at) not in (names := names | self.tags()):
            raise unknown("version", str(at), names)
        fields = self.read_json(key := version_key(names.get(str(at), versions[-1])), dict[str, Any])
        with _damage_named(self.files.address(key)):
            if (found := msgspec.convert(fields.get("format"), int)) > FORMAT:
                raise GlothouseError(
                    f"{self._given} has format {found}, and this glothouse reads {FORMAT}. Upgrade glothouse."
                )
            return msgspec.convert(migrations.migrated(fields), Manifest)

    def project_folder(self, manifest: Manifest) -> Path | None:
        return Path(self.address if self.files.is_local else "", manifest.project) if manifest.project else None

    def project_name(self, folder: Path) -> str:
        """What a manifest keeps of its project. A project that moves with its warehouse is still found."""
        return os.path.relpath(folder, Path(self.address).resolve()) if self.files.is_local else str(folder.resolve())

    def inputs(self, manifest: Manifest) -> list[Input]:
        return self.read_json(f"inputs/{manifest.inputs}.json", list[Input]) if manifest.inputs else []

    def save_inputs(self, inputs: Sequence[Input]) -> str:
        content = msgspec.json.encode(inputs)
        name = sqltext.fingerprint(content.decode())
        if not self.files.stat(key := f"inputs/{name}.json"):
            self.files.write(key, content)
        return name

    def receipt(self, key: str) -> Receipt | None:
        return self.get_json(f"ingested/{key}.json", Receipt)

    def save_receipt(self, key: str, receipt: Receipt) -> None:
        self.files.write(f"ingested/{key}.json", msgspec.json.encode(receipt))

    def publish(self, manifest: Manifest) -> None:
        """A new version. The lock keeps other writers away, and if one got past it, only one of the two succeeds."""
        if not self.files.create(version_key(manifest.version), _encoded(manifest)):
            raise GlothouseError(
                f"Another writer published version {manifest.version} of {self._given} first. Run the command again."
            )

    def amend(self, manifest: Manifest) -> None:
        """Replace a version's manifest by one with the same tables."""
        self.files.write(version_key(manifest.version), _encoded(manifest))

    def read_json(self, key: str, kind: type[T]) -> T:
        with _damage_named(self.files.address(key)):
            return msgspec.convert(json.loads(self.files.read(key)), kind)

    def get_json(self, key: str, kind: type[T]) -> T | None:
        try:
            return self.read_json(key, kind)
        except FileNotFoundError:
            return None

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """The right to write. Readers never take it, and a holder that dies loses it."""
        names = [*self.files.listing(""), *self.files.folders("")]
        if LOCK not in names and any(not name.startswith(".") for name in names) and not self.versions():
            raise UsageError(f"{self._given} holds other files. Name a new or empty folder with -w.")
        with contextlib.ExitStack() as stack:
            try:
                self.scratch = stack.enter_context(self.files.writing())
            except Locked as error:
                raise Locked(f"{self._given} {error}") from None
            yield


def _encoded(manifest: Manifest) -> bytes:
    return json.dumps(msgspec.to_builtins(manifest), indent=1).encode()


@contextlib.contextmanager
def _damage_named(address: str) -> Iterator[None]:
    try:
        yield
    except (ValueError, KeyError, msgspec.ValidationError) as error:
        raise GlothouseError(f"{address} is damaged ({error}). Restore it from a copy.") from error
