"""Names for tables that `benchmark` got without one, so that a study can hold several."""

import hashlib
import json
from itertools import chain, count

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from harness.data.tables.table import Table
from harness.data.tables.values import is_text
from harness.results.workspace import Workspace

FIRST_NAME, IN_MEMORY = "data", "in memory"


def name_and_source(table: Table, workspace: Workspace, study: str) -> tuple[str, str]:
    """The name that this table has in the study, else the first free one of data, data-2, ..."""
    source = f"{IN_MEMORY}, table {_digest(table)}"
    known = [result.cell.dataset for result in workspace.results(workspace.studies.record(study))]
    own = (each.name for each in known if each.source == source)
    names = chain([FIRST_NAME], (f"{FIRST_NAME}-{number}" for number in count(2)))
    free = (name for name in names if all(each.name != name for each in known))
    return next(chain(own, free)), source


def _digest(table: Table) -> str:
    """Of the cells as they were given, so that another choice of columns is still this table."""
    digest = hashlib.sha256()
    for array in table.arrays.values():
        if is_text(array):
            distinct = pc.unique(array)
            digest.update(json.dumps(distinct.to_pylist()).encode())
            array = pc.index_in(array, distinct)
        digest.update(np.asarray(array.cast(pa.float64(), safe=False).fill_null(np.inf)).tobytes())
    if (matrix := table.matrix) is not None:
        for part in (matrix.data, matrix.indices, matrix.indptr):
            digest.update(part.astype(float).tobytes())
    return digest.hexdigest()[:8]
