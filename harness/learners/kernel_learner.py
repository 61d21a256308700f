"""What the Learners with a kernel share: its choice, its grid and its Step."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from harness.arrays import Features, Params
from harness.axes import Anchor, Axis, Ladder, axes_of
from harness.data.dataset import Dataset
from harness.grids import Grid, as_settings
from harness.kernels.kernel import Kernel, gamma_anchor
from harness.learners.learner import Learner
from harness.preprocessing.step import Step


@dataclass(frozen=True)
class KernelLearner(Learner):
    kernel: str  # as typed
    kernels: tuple[Kernel, ...]  # several for kernel=auto

    @abstractmethod
    def penalty_grid(self, kernel: Kernel) -> Grid:
        """The values of C, ν or alpha."""

    def kernel_of(self, params: Params) -> Kernel:
        kernels = self.kernels
        return next((each for each in kernels if each.name == params.get("kernel")), kernels[0])

    def kernel_settings(self, penalty_prefix: str = "") -> dict[str, Any]:
        grids = {
            kernel.name: as_settings(self.penalty_grid(kernel), penalty_prefix)
            | as_settings(kernel.grid, "kernel.")
            for kernel in self.kernels
        }
        settings: dict[str, Any] = {"kernel": self.kernel}
        if self.kernel == "auto":
            settings["kernel.kernels"] = list(grids)
            for name, grid in grids.items():
                for key, values in grid.items():
                    settings.setdefault(key, {})[name] = values
        else:
            settings |= grids[self.kernel]
        for kernel in self.kernels:
            settings |= kernel.settings()
        return settings

    def axes(self) -> list[list[Axis]]:
        grids = []
        for kernel in self.kernels:
            name = {"kernel": [kernel.name]} if self.kernel == "auto" else {}
            choice = axes_of(name, "preprocessing" if kernel.has_step else "kernel")
            penalties = axes_of(self.penalty_grid(kernel), "model", self.ladders(kernel))
            grids.append([*choice, *penalties, *kernel.axes()])
        return grids

    def ladders(self, kernel: Kernel) -> Mapping[str, Ladder]:
        """What `auto` stands for in its `penalty_grid`."""
        return kernel.ladders

    def anchors(self, X: Features, n_rows: int, params: Params) -> dict[str, Anchor]:
        anchors = {"C": Anchor(n_rows)}  # for `c_per_row`
        if (distances := self.kernel_of(params).distances(X)) is not None:
            anchors["gamma"] = gamma_anchor(distances)
        return anchors

    def inputs(self, dataset: Dataset) -> Features:
        return dataset.rows[:, None] if self.kernels[0].takes == "rows" else dataset.inputs

    def takes_vectors(self) -> bool:
        return self.kernels[0].takes == "vectors"

    def last_steps(self, params: Params) -> list[Step]:
        kernel = self.kernel_of(params)
        return [kernel.step(params)] if kernel.has_step else []

    def load(self) -> None:
        from harness.kernels import loops

        loops.load()
        if any(kernel.takes_l1 for kernel in self.kernels):
            loops.load_l1()


def kernels_of(learner: Learner) -> tuple[Kernel, ...]:
    return learner.kernels if isinstance(learner, KernelLearner) else ()
