"""For `task=novelty`: a Dataset's rows as normal or novel."""

from dataclasses import replace

import numpy as np

from harness.data.dataset import Dataset

CLASSES = ("normal", "novel")


def as_novelty(dataset: Dataset, normal: int) -> Dataset:
    """The rows of the class `normal` are normal, and all others are novel."""
    order = [normal, *(code for code in range(len(dataset.classes)) if code != normal)]
    labels = np.argsort(order)[dataset.y]
    return replace(
        dataset,
        y=np.minimum(labels, 1),
        classes=CLASSES,
        is_novelty=True,
        labels=labels,
        label_names=tuple(dataset.classes[code] for code in order),
        bayes_error=None,  # it is a classifier's
    )
