"""A table's Parquet files."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from castlist import storage
from castlist.storage.table_files import table_parts

Row = dict[str, Any]


def write_part(uri: str, table: pa.Table) -> None:
    with storage.create(uri) as file:
        pq.write_table(table, file, compression="zstd")


def read_part(uri: str, columns: Sequence[str] | None = None) -> pa.Table:
    with storage.open_read(uri) as file:
        # Arrow's threads can abort the process at exit if they still hold a Python file.
        return pq.ParquetFile(file, pre_buffer=False).read(columns, use_threads=False)


def read_schema(uri: str) -> pa.Schema:
    with storage.open_read(uri) as file:
        return pq.read_schema(file)


def conformed(rows: pa.Table, schema: pa.Schema) -> pa.Table:
    """A column that the rows lack is null."""
    present = set(rows.column_names)
    return pa.table(
        [rows[name] if name in present else pa.nulls(len(rows)) for name in schema.names], schema.names
    ).cast(schema)


def is_among(column: Any, values: Iterable[str]) -> Any:
    """True or false for each row, and never null, so that inverting it keeps the rows that have no value."""
    import pyarrow.compute as pc

    return pc.is_in(column, pa.array(list(values), pa.string()))


def read_rows(folder: str, table: str, columns: Sequence[str] | None = None) -> Iterator[Row]:
    for uri in table_parts(folder, table):
        yield from read_part(uri, columns).to_pylist()
