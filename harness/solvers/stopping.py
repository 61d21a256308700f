"""When a dual solver stops."""

from typing import NamedTuple


class Stop(NamedTuple):
    tol: float  # the largest violation of the KKT conditions, as in LIBSVM
    max_iter: int  # for one binary problem
    leeway: float = 1.0  # times `tol`: what is enough where f varies by 1 or more
