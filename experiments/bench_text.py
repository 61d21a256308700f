"""Times the linear SVM on 10,000 simulated documents of 200 words, beside nested GridSearchCV.

The peer would take hours, so its time is that of one inner fold at every second C, times the fits
that it would make. Its refits are not counted.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

N_DOCUMENTS, N_WORDS, VOCABULARY = 10_000, 200, 30_000
CS = 2.0 ** np.arange(-5, 10, 2)


def documents() -> pd.DataFrame:
    """Zipf's law, and each of two classes leans a little towards some of the words."""
    rng, y = np.random.default_rng(0), np.arange(N_DOCUMENTS) % 2
    shares = np.exp(0.12 * rng.normal(size=(2, VOCABULARY))) / np.arange(10, VOCABULARY + 10)
    words = np.array([f"w{k}" for k in range(VOCABULARY)])
    drawn = [rng.choice(words, (N_DOCUMENTS, N_WORDS), p=own / own.sum()) for own in shares]
    return pd.DataFrame({"text": [" ".join(drawn[c][k]) for k, c in enumerate(y)], "class": y})


def ours(frame: pd.DataFrame, workers: int) -> tuple[float, float]:
    """Seconds for the whole command, and the peak bytes of all its processes together."""
    with tempfile.TemporaryDirectory() as folder:
        frame.to_csv(path := Path(folder, "documents.csv"), index=False)
        keys = f"dataset=file dataset.path={path} dataset.text=text kernel=linear baselines=[]"
        keys += f" compute.workers={workers} workspace={folder}/outputs"
        started, peak = time.perf_counter(), 0
        command = psutil.Popen([sys.executable, "-m", "harness", *keys.split()])
        while command.poll() is None:
            time.sleep(0.2)
            try:
                family = [command, *command.children(recursive=True)]
                peak = max(peak, sum(each.memory_full_info().pss for each in family))
            except psutil.Error:  # it has just ended
                continue
        if command.returncode:
            raise subprocess.CalledProcessError(command.returncode, keys)
        return time.perf_counter() - started, peak


def peer(frame: pd.DataFrame, workers: int) -> float:
    train, test, started = frame[:6400], frame[6400:8000], time.perf_counter()
    for C in CS[::2]:
        svm = make_pipeline(TfidfVectorizer(sublinear_tf=True), SVC(kernel="linear", C=C))
        svm.fit(train["text"], train["class"]).score(test["text"], test["class"])
    return (time.perf_counter() - started) * 2 * 25 / workers


if __name__ == "__main__":
    data, cores = documents(), psutil.cpu_count()
    (seconds, peak), theirs = ours(data, cores), peer(data, cores)
    print(
        f"{seconds:.0f} s and {peak / 1e9:.2f} GB; the peer {theirs:.0f} s: {theirs / seconds:.0f}x"
    )
