"""Files as people download them. The counts are those of their publishers."""

import pytest

from harness.data.files.source import File


@pytest.mark.parametrize(
    ("path", "keys", "counts"),
    [
        ("files/breast-cancer-wisconsin.data", {"target": "11", "drop": "1"}, (699, 9, 2)),
        ("files/wine.data", {"target": "1"}, (178, 13, 3)),
        ("files/german.data", {"target": "21"}, (1000, 20, 2)),
        ("files/adult-head2000.data", {"target": "15"}, (2000, 14, 2)),
        ("files/segmentation.data", {"target": "1"}, (210, 19, 7)),
        ("files/winequality-red.csv", {"target": "quality"}, (1599, 11, 6)),
        ("files/data.csv", {"target": "diagnosis"}, (569, 30, 2)),
        ("files/penguins.csv", {"target": "species"}, (344, 7, 3)),
        ("files/iris2.csv", {"target": "name"}, (150, 4, 3)),
        ("files/SomervilleHappinessSurvey2015.csv", {"target": "D"}, (143, 6, 2)),
        ("files/breast-cancer.arff", {"target": "Class"}, (286, 9, 2)),
        ("files/Raisin_Dataset.xlsx", {"target": "Class"}, (900, 7, 2)),
        ("libsvm/heart_scale", {}, (270, 13, 2)),
        ("uci/vowel.csv.gz", {"group": "speaker"}, (990, 10, 11)),
        ("uci/soybean.csv.gz", {}, (683, 35, 19)),
        ("uci/credit-g.csv.gz", {}, (1000, 20, 2)),
        ("uci/splice.csv.gz", {}, (3190, 1, 3)),
    ],
)
def test_counts(outside, path, keys, counts):
    (dataset,) = File(path=str(outside / path), **keys).load()
    assert (*dataset.X.shape, len(dataset.classes)) == counts
