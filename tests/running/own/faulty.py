"""A user's own classifiers that misbehave. Tests steer them with files beside this one."""

import os
import signal
import time
from pathlib import Path

from sklearn.naive_bayes import GaussianNB

HERE = Path(__file__).parent


class Crashes(GaussianNB):
    def fit(self, X, y):
        os.kill(os.getpid(), signal.SIGKILL)


class Waits(GaussianNB):
    """Stands still for as long as the file `hold` exists."""

    def fit(self, X, y):
        if (HERE / "hold").exists():
            (HERE / f"waiting-{os.getpid()}").touch()
        while (HERE / "hold").exists():
            time.sleep(0.02)
        return super().fit(X, y)
