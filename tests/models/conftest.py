import pytest

from tests.models.made import file_keys, mixed_table, saved


@pytest.fixture(scope="session")
def training_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("training") / "mixed.csv"
    mixed_table().to_csv(path, index=False)
    return path


@pytest.fixture(scope="session")
def mixed_model(training_file):
    """The folder of an RBF SVM with C=4 and gamma=0.25. No test may change it."""
    line = f"{file_keys(training_file)} dataset.missing=-999 C=4 kernel.gamma=0.25"
    return saved(training_file.with_name("model"), line, probabilities=True)
