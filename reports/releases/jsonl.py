"""JSON Lines: the columns of the recipe's documents, with an input row's own `fields` beside them."""

from collections.abc import Container, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import msgspec
import pyarrow as pa
import pyarrow.compute as pc

from glothouse.core.sqltext import quoted
from glothouse.reports import features
from glothouse.reports.features import Feature
from glothouse.reports.releases import Format

if TYPE_CHECKING:
    from duckdb.sqltypes import DuckDBPyType

_FROM_FIELDS = ("url", "language", "title", "date")  # columns that were read from the field of that name
_EVEN_IF_NULL = ("url", "language")
_BYTES = pa.large_binary()
_decode = msgspec.json.Decoder(float_hook=float).decode


def as_json(column: str, kind: "DuckDBPyType") -> str:
    """JSON is left as it is written: to parse it would round long decimals."""
    return f"{'' if str(kind) == 'JSON' else 'to_json'}({quoted(column)})::varchar as {quoted(column)}"


def _joined(*pieces: pa.Array | bytes, between: bytes = b"", nulls: str = "emit_null") -> pa.Array:
    typed = (pa.scalar(one, _BYTES) if isinstance(one, bytes) else one for one in (*pieces, between))
    return pc.binary_join_element_wise(*typed, null_handling=nulls)


class Jsonl(Format):
    suffix = ".jsonl"

    def __init__(self, columns: Mapping[str, "DuckDBPyType"]) -> None:
        super().__init__(columns)
        self._has_fields = str(columns.get("fields")) == "JSON"
        self._keys: dict[tuple[str, str], bytes] = {}  # each column with each name that it was written under
        self._own: dict[str, Feature] = {}  # the types of the rows' own fields

    def select(self) -> str:
        if not self._has_fields:
            return "to_json(_row)::varchar || chr(10)"
        return ", ".join(as_json(name, kind) for name, kind in self.columns.items())

    def convert(self, rows: pa.Table) -> pa.Table:
        if not self._has_fields:
            return rows
        lines = [self._lines(batch) for batch in rows.to_batches(4096)]
        return pa.table({"line": pa.chunked_array(lines, _BYTES)})

    def _lines(self, rows: pa.RecordBatch) -> pa.Array:
        """The fields are copied as text, so each keeps its every digit."""
        texts = rows["fields"].cast(_BYTES).to_pylist()
        fields: list[dict[str, Any]] = [_decode(text) if text else {} for text in texts]
        for own in filter(None, fields):
            features.add_fields(self._own, own)
        taken, members = set[str]().union(*fields), []
        for name in (one for one in rows.column_names if one != "fields"):
            values = rows[name].cast(_BYTES)
            values = values.fill_null(b"null") if name in _EVEN_IF_NULL else values
            if values.null_count < len(values):
                members.append(
                    _joined(self._keys_of(name, values, fields) if name in taken else self._key(name), values)
                )
        inner = (
            text.strip()[1:-1].replace(b"\n", b" ") if own else None for text, own in zip(texts, fields, strict=True)
        )
        return _joined(b"{", _joined(*members, pa.array(inner, _BYTES), between=b",", nulls="skip"), b"}\n")

    def _keys_of(self, column: str, values: pa.Array, fields: Sequence[Container[str]]) -> pa.Array:
        """Null for a row that leaves the column out."""
        keys = (
            self._key(column, own) if has_value and not (column in _FROM_FIELDS and column in own) else None
            for has_value, own in zip(values.is_valid().to_pylist(), fields, strict=True)
        )
        return pa.array(keys, _BYTES)

    def _key(self, column: str, taken: Container[str] = ()) -> bytes:
        """Where a field has the name of a column, the column gives way."""
        name = column
        while name in taken or (name != column and name in self.columns):
            name = f"glothouse_{name}"
        if (column, name) not in self._keys:
            self._keys[column, name] = msgspec.json.encode(name) + b":"
        return self._keys[column, name]

    def features(self) -> dict[str, Feature]:
        found: dict[str, Feature] = {}
        for column, name in self._keys if self._has_fields else zip(self.columns, self.columns, strict=True):
            found[name] = features.merged(found.get(name), features.of_type(self.columns[column]))
        return found | {name: features.merged(found.get(name), own) for name, own in self._own.items()}
