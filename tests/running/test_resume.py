"""What a workspace saves of a Cell, and when it gives that back."""

import resource
from contextlib import closing

import pytest
from msgspec.structs import replace

from harness.results.workspace import Workspace
from harness.running.execution import execute
from harness.running.observer import Observer
from harness.running.pools.pool import ThreadPool
from tests.running.checks import QUICK, files
from tests.support import as_stored, cell, compute


@pytest.fixture(scope="module")
def tree():
    only = cell(f"learner=tree {QUICK}")
    return only, compute([only])[0]


def test_other_code_gets_neither_the_folds_nor_the_result(tree, tmp_path):
    store, result = Workspace(tmp_path, pytest.fail), tree[1]
    other = replace(result.cell, fingerprint="other")
    store.unfinished.save_fold(result.cell, result.folds[0])
    assert as_stored(store.unfinished.load_folds(result.cell)) == as_stored(result.folds[:1])
    assert store.unfinished.load_folds(other) == []
    store.finish(result)
    assert as_stored(store.reusable_result(result.cell)) == as_stored(result)
    assert store.reusable_result(other) is None


def test_a_fold_is_saved_as_it_ends_and_not_computed_again(tree, tmp_path):
    store, only = Workspace(tmp_path, pytest.fail), tree[0]

    class Stopper(Observer):
        def progress(self, done, total):
            if store.unfinished.load_folds(only.info):
                raise InterruptedError

    with closing(ThreadPool(1)) as pool:
        with pytest.raises(InterruptedError):
            list(execute([only], pool, Stopper(), store))
        kept = store.unfinished.load_folds(only.info)
        (result,) = execute([only], pool, Observer(), store)
    assert all(fold in as_stored(result.folds) for fold in as_stored(kept))  # timings and all


def test_a_save_that_fails_halfway_leaves_what_was_there(tree, tmp_path):
    store, result = Workspace(tmp_path, pytest.fail), tree[1]
    saves = (
        lambda: store.unfinished.save_fold(result.cell, result.folds[0]),
        lambda: store.save_result(result),
    )
    for save in saves:
        save()
    before, limits = files(tmp_path), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
    try:
        for save in saves:
            with pytest.raises(OSError, match=r"too large: .*\.json"):
                save()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert files(tmp_path) == before
