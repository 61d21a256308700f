"""When a dual solver stops."""

from typing import NamedTuple

# In tolerances. With a ν-SVM's ρ at least this wide, LIBSVM's absolute tolerance serves.
WIDE_MARGIN = 30


class Stop(NamedTuple):
    tol: float  # the largest violation of the KKT conditions, as in LIBSVM
    max_iter: int  # for one binary problem
