"""Parquet, with the columns of the recipe's documents."""

from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from glothouse.core.sqltext import quoted
from glothouse.reports.parts import Part
from glothouse.reports.releases import Format
from glothouse.reports.releases.jsonl import as_json


class Parquet(Format):
    suffix = ".parquet"

    def select(self) -> str:
        """Hugging Face's `datasets` reads neither maps nor Parquet's JSON type, so they go as JSON in a string."""
        return ", ".join(
            as_json(name, kind) if "MAP(" in str(kind) or "JSON" in str(kind) else quoted(name)
            for name, kind in self.columns.items()
        )

    def sizes(self, rows: pa.Table) -> pa.ChunkedArray:
        return pc.binary_length(rows["text"]).fill_null(0)

    def open(self, path: Path, schema: pa.Schema) -> Part:
        writer: Part = pq.ParquetWriter(path, schema, compression="zstd")
        return writer
