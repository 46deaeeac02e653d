"""The files of one language in a release, cut into parts of bounded size."""

import hashlib
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from zlib_ng import gzip_ng

CHECKSUMS = "checksum.sha256"


class Parts:
    """Takes tables in order. Files are named on `close`, when it is known how many there are."""

    def __init__(self, folder: Path, suffix: str, limit: int) -> None:
        self.folder, self.documents = folder, 0
        self.suffix, self._limit = suffix, limit
        self._count, self._size = 0, 0
        self._file: Any = None
        folder.mkdir()

    def write(self, table: pa.Table) -> None:
        """Parquet takes any table; JSONL takes one column of lines. A part ends before it would pass the limit."""
        self.documents += len(table)
        sizes = table["_size"].to_numpy()
        table = table.drop_columns(["_size"])
        while len(table):
            fitting = int(np.searchsorted(np.cumsum(sizes), self._limit - self._size, "right"))
            if self._file is None or (not fitting and self._size):
                self._next_part(table.schema)
                continue
            fitting = max(fitting, 1)
            self._append(table.slice(0, fitting))
            self._size += int(sizes[:fitting].sum())
            table, sizes = table.slice(fitting), sizes[fitting:]

    def _next_part(self, schema: pa.Schema) -> None:
        if self._file:
            self._file.close()
        self._count, self._size = self._count + 1, 0
        path = self.folder / str(self._count)
        if self.suffix == ".parquet":
            self._file = pq.ParquetWriter(path, schema, compression="zstd")
        elif self.suffix.endswith(".gz"):
            raw = path.open("wb")
            self._file = gzip_ng.GzipFile("", "wb", 3, raw, mtime=0)  # no name or time: equal data, equal bytes
            self._file.myfileobj = raw  # so that it closes with the stream
        else:
            self._file = path.open("wb")

    def _append(self, table: pa.Table) -> None:
        if self.suffix == ".parquet":
            self._file.write_table(table)
            return
        for lines in table.column(0).chunks:
            _, offsets, data = lines.buffers()
            bounds = np.frombuffer(offsets, np.int64)
            self._file.write(memoryview(data)[bounds[lines.offset] : bounds[lines.offset + len(lines)]])

    def close(self, only_name: str, numbered_name: str) -> None:
        self._file.close()
        listing = []
        for number in range(1, self._count + 1):
            name = (only_name if self._count == 1 else numbered_name.format(number)) + self.suffix
            with (self.folder / str(number)).rename(self.folder / name).open("rb") as file:
                listing.append(f"{hashlib.file_digest(file, 'sha256').hexdigest()}  {name}\n")
        (self.folder / CHECKSUMS).write_text("".join(listing))
