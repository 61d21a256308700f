"""Rows keep their groups and their side of a split when others go, and the hash misses nothing."""

from dataclasses import replace

import numpy as np
import pytest

from harness.data.dataset import Column

TEXT = "x,site,class\n" + "".join(f"{i}.5,{i // 10},{i % 2}\n" for i in range(40))


def test_a_sample_keeps_each_rows_label_group_and_fold(load):
    sample = load(TEXT, group="site", fold="site").sample(20, seed=0)
    rows = sample.rows
    assert (len(rows), sample.n_source_rows) == (20, 40)
    assert (sample.X[:, 0] == rows + 0.5).all()
    assert (sample.y == rows % 2).all()
    assert (sample.groups == rows // 10).all()
    for split in sample.splits:
        assert split.test.tolist() == np.flatnonzero(rows // 10 == split.fold).tolist()
        assert split.train.tolist() == np.flatnonzero(rows // 10 != split.fold).tolist()


@pytest.mark.parametrize("field", ["X", "y", "rows", "groups"])
def test_the_hash_covers_every_array_and_no_name(load, field):
    dataset = load(TEXT, group="site")
    assert replace(dataset, **{field: getattr(dataset, field)[::-1]}).hash != dataset.hash
    assert replace(dataset, name="other", columns=(Column("z"),)).hash == dataset.hash


def test_unlabelled_training_rows_move_no_test_row_into_training(load, write):
    test = write("x,class\n7.5,a\n8.5,b\n", "test")
    dataset = load("x,class\n1.5,a\n2.5,\n3.5,b\n", test_path=test)
    (split,) = dataset.splits
    assert dataset.X[split.train, 0].tolist() == [1.5, 3.5]
    assert dataset.X[split.test, 0].tolist() == [7.5, 8.5]


def test_a_test_file_has_no_say_in_which_columns_are_used(load, write):
    test = write("x,late,class\n7.5,1.5,a\n8.5,2.5,b\n", "test")
    dataset = load("x,late,class\n1.5,,a\n3.5,,b\n", test_path=test)
    assert dataset.left_out == (("late", "empty"),)
