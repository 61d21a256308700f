"""Parquet."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import pyarrow.parquet as pq

from harness.data.files.dialect import chunk_rows
from harness.data.files.opening import TOO_LARGE, check_shape, open_bytes
from harness.data.limits import check_limit
from harness.data.tables.table import Table
from harness.data.tables.typed import typed_table


def read_parquet(origin: str, path: Path) -> Iterator[Table]:
    with open_bytes(path) as stream, pq.ParquetFile(stream) as file:
        about, names = file.metadata, file.schema_arrow.names
        size = sum(about.row_group(i).total_byte_size for i in range(about.num_row_groups))
        check_limit("bytes", size, f"Decompressed, {origin}", TOO_LARGE)
        check_shape(origin, about.num_rows, len(names))
        # pandas saves an index as a column. A plain range is only described, by a dict.
        levels = (file.schema_arrow.pandas_metadata or {}).get("index_columns", [])
        index = {level: "row names" for level in levels if level in names}
        if not about.num_rows:
            yield typed_table(origin, names, file.read().columns, 0)
        start = 0
        for batch in file.iter_batches(chunk_rows(len(names))):
            table = typed_table(origin, names, batch.columns, len(batch), start)
            yield replace(table, ignored=table.ignored | index)
            start += len(batch)
