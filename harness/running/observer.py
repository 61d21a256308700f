"""What hears how a run goes. `progress.py` has those that show it."""

from concurrent.futures import Future

from harness.results.cell_names import cell_label
from harness.results.record import Result
from harness.running.forecast.estimate import Forecast, Work


class Observer:
    """This one shows nothing."""

    def __init__(self) -> None:
        self.troubles: list[str] = []

    def progress(self, done: float, total: float) -> None:
        """Work in arbitrary units, roughly proportional to time."""

    def foresee(self, work: Work, workers: int) -> Future[Forecast | None] | None:
        """The computing begins. An Observer that makes a Forecast returns it."""
        return None

    def trouble(self, text: str) -> None:
        self.troubles.append(text)

    def ended(self, result: Result) -> None:
        """A Cell was just computed."""
        if result.status == "failed":
            self.trouble(f"{cell_label(result.cell)} failed. {result.reason}")

    def concluding(self, results: list[Result], n_resumed: int) -> None:
        """All of a Plan's Cells have ended. The reports and MLflow's runs come next."""
