"""From the `reduce` section of a config to a Reduction."""

from harness.errors import InputError
from harness.grids import checked
from harness.kernels.components import KernelReduction
from harness.kernels.custom import Custom
from harness.planning.config import Reduce
from harness.planning.jobs import Job
from harness.planning.kernels import kernel_named
from harness.preprocessing.reduction import Reduction


def build_reduction(asked: Reduce, job: Job) -> Reduction | None:
    if asked.name == "none":
        return None
    grid = {"reduce.k": checked("reduce.k", asked.k)}
    if asked.name != "kernel_pca":
        return Reduction(asked.name, grid)
    kernel = None if asked.kernel in ("auto", "precomputed") else kernel_named(asked.kernel, job)
    if kernel is None or kernel.takes != "vectors" or kernel.has_step or isinstance(kernel, Custom):
        raise InputError(
            f"reduce=kernel_pca cannot take reduce.kernel={asked.kernel}. It needs one built-in "
            "kernel that is a formula of two vectors, such as rbf, laplace or poly."
        )
    for name, given in {"gamma": asked.gamma, "degree": asked.degree}.items():
        if given is not None and name in kernel.parameters:
            grid[f"reduce.{name}"] = checked(f"reduce.{name}", given)
    return KernelReduction(asked.name, grid, kernel)
