"""Calibrates a candidate on its training rows, with the preprocessing refitted in every fold."""

from harness.arrays import Floats, Params
from harness.data.dataset import Dataset
from harness.data.folds import Split
from harness.data.resampling import Resampling
from harness.evaluation.tuning import Tuning
from harness.learners.platt import out_of_fold
from harness.learners.probabilities import PairSigmoids, fit_pair_sigmoids


def calibrate(tuning: Tuning, dataset: Dataset, split: Split, params: Params) -> PairSigmoids:
    rows, X = split.train, tuning.learner.inputs(dataset)

    def pairwise_on(fold: Split) -> Floats:
        within = Split(rows[fold.train], rows[fold.test], split.repeat)
        return tuning.fit(dataset, within, params).decide(X[within.test]).pairwise()

    tuning.learner.load()
    pairwise, held_out = out_of_fold(Resampling.of(dataset, tuning.seed).within(split), pairwise_on)
    return fit_pair_sigmoids(pairwise, dataset.y[rows[held_out]], len(dataset.classes))
