"""ε-SVR and ν-SVR. The target is standardised, so C and ε mean the same for any data."""

from dataclasses import dataclass
from typing import Any, ClassVar

from sklearn.svm import SVR, NuSVR

from harness.arrays import Floats, Ints, Params
from harness.axes import Ladder, powers_of_two
from harness.grids import Grid
from harness.kernels.kernel import Kernel
from harness.learners.svm.multiclass import REGRESSION, Problem
from harness.learners.svm.soft_margin import SoftMargin
from harness.learners.training import Training
from harness.solvers.formulations import Dual, epsilon_svr, nu_svr


@dataclass(frozen=True)
class Svr(SoftMargin):
    """Its grid holds C, and either epsilon or nu."""

    own_ladders: ClassVar = {
        "C": powers_of_two(-9, -1, 5, 13),
        "epsilon": Ladder((0.4, 0.1, 0.025, 0.00625), 0.1, 0.025),
        "nu": Ladder((0.1, 0.2, 0.5, 0.8), 0.2, 0.5),
    }

    @property
    def strategy_name(self) -> str:
        return REGRESSION

    @property
    def solver(self) -> None:
        return None

    def penalty_grid(self, kernel: Kernel) -> Grid:
        return self.grid

    def model_settings(self) -> dict[str, Any]:
        return super().model_settings() | {"c_per_row": self.c_per_row}

    def width(self, params: Params) -> float:
        return float(params["nu" if "nu" in params else "epsilon"])

    def dual(self, training: Training, problem: Problem, rows: Ints, params: Params) -> Dual:
        formulation = nu_svr if "nu" in params else epsilon_svr
        return formulation(
            training.y, training.weights / self._divisor(training), self.width(params)
        )

    def estimator(self, training: Training, params: Params, **arguments: Any) -> Any:
        C = params["C"] / self._divisor(training)
        if "nu" in params:
            return NuSVR(C=C, nu=params["nu"], **arguments)
        return SVR(C=C, epsilon=params["epsilon"], **arguments)

    def bounds(
        self, training: Training, params: Params, problem: Problem, beta: Floats
    ) -> tuple[float, float]:
        C = params["C"] / self._divisor(training)
        return C, C
