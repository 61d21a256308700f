"""OpenML and UCI, over HTTP against a loopback server."""

import gzip
import hashlib
import json
import re
import subprocess
import sys
import time

import numpy as np
import pytest
from scipy import sparse

from harness.data.remote import network
from harness.data.remote.openml import OpenML, OpenMLSuite, OpenMLTask
from harness.data.remote.uci import UCI
from harness.errors import InputError
from harness.locations import cache_dir
from tests.data.loopback import API, Repository
from tests.support import ROOT

UCI_CSV = "code,size,zone,sex,kind\n" + "".join(
    f"{i % 5},{i / 7},{'NaN' if i == 3 else i % 3},{i % 2},{['EU', 'NA'][i // 6]}\n"
    for i in range(12)
)
UCI_VARIABLES = [
    {"name": "code", "role": "ID"},
    {"name": "size", "role": "Feature", "type": "Continuous"},
    {"name": "zone", "role": "Feature", "type": "Categorical"},
    {"name": "sex", "role": "Other"},
    {"name": "kind", "role": "Target"},
]


def plants(n_rows):
    head = "".join(f"@attribute {name} numeric\n" for name in ("tag", "size", "old", "older"))
    rows = (
        f"{i % 5},{i / 7},1,2,{'?' if i == 1 else 'ab'[i % 2]},{i % 3}\n" for i in range(n_rows)
    )
    head += "@attribute kind {a,b}\n@attribute c {0,1,2}\n"
    return f"@relation r\n{head}@data\n{''.join(rows)}"


@pytest.fixture
def server(repository):
    roles = {"row_id_attribute": "tag", "ignore_attribute": '"old","older"'}
    repository.add_dataset(1, "plants", plants(24), **roles)
    repository.add_dataset(2, "forest", plants(60), **roles)
    repository.add_task(11, 1, 24)
    repository.add_task(12, 2, 60)
    repository.add_task(13, 1, 24, kind="Learning Curve")
    repository.add_suite(99, [13, 11, 12, 14])  # the last is unknown
    repository.add_uci(53, "Regions", UCI_CSV, UCI_VARIABLES)
    return repository


SOURCES = {
    "id": OpenML(id=1),
    "name": OpenML(id="plants"),
    "task": OpenMLTask(id="11"),
    "suite": OpenMLSuite(id=99, skip_above_rows=100),
    "uci": UCI(id=53, na_label="class"),
}


def summary(source):
    return [
        (d.name, d.hash, d.notes, [split.test.tolist() for split in d.splits or ()])
        for d in source.load()
    ]


def entries():
    return sorted(path.name for path in cache_dir().glob("*/127*/*"))


@pytest.mark.parametrize("given", [1, "1", "plants"])
def test_a_dataset_with_its_declared_roles(server, capsys, given):
    (dataset,) = OpenML(id=given).load()
    assert (dataset.name, dataset.target, len(dataset)) == ("plants", "kind", 23)
    assert [(c.name, c.categories) for c in dataset.columns] == [
        ("size", None),
        ("c", tuple("012")),
    ]
    assert [name for name, _ in dataset.left_out] == ["tag", "old", "older"]
    assert "CC0" in dataset.credit
    printed = capsys.readouterr()
    assert (printed.out, len(printed.err.splitlines())) == ("", 1)
    assert "Downloading OpenML dataset 1" in printed.err


def test_another_target(server):
    assert OpenML(id=1, target="c").load()[0].classes == ("0", "1", "2")
    assert OpenML(id=1, target="size").load()[0].is_regression


def test_a_regression_task_is_one_whatever_its_values(server):
    server.add_task(15, 1, 24, target="size", kind="Supervised Regression")
    (dataset,) = OpenMLTask(id=15).load()
    assert (dataset.is_regression, len(dataset.splits)) == (True, 6)
    assert dataset.y == pytest.approx(np.arange(24) / 7)


def test_a_tasks_splits_follow_the_rows_that_are_kept(server):
    (dataset,) = OpenMLTask(id=11).load()
    assert [(s.repeat, s.fold) for s in dataset.splits] == [
        (r, f) for r in (0, 1) for f in (0, 1, 2)
    ]
    for split in dataset.splits:
        tested = dataset.rows // (split.repeat + 1) % 3 == split.fold
        assert split.test.tolist() == np.flatnonzero(tested).tolist()
        assert split.train.tolist() == np.flatnonzero(~tested).tolist()


@pytest.mark.parametrize("size_is_published", [True, False])
def test_a_suite_says_what_it_skips(server, size_is_published):
    if size_is_published:
        server.add_size(2, 60, 6)
    (dataset,) = OpenMLSuite(id=99, skip_above_rows=50).load()
    assert dataset.name == "plants-task11"
    assert re.search("Skipped task 13 .* learning curve", dataset.notes[0])
    assert re.search("Skipped task 12 .* 60 rows", dataset.notes[1])
    assert re.search("Skipped task 14 .* Unknown id", dataset.notes[2])
    assert ("/data/2.arff" in server.requests) != size_is_published
    assert len(OpenMLSuite(id=99).load()) == 2
    with pytest.raises(InputError, match=r"(?s)no task to run.*skip_above_features=2"):
        OpenMLSuite(id=99, skip_above_features=2).load()


@pytest.mark.parametrize("fault", [500, "overload", "page", "unprocessed"])
@pytest.mark.parametrize("path", ["/data/2.arff", "/splits/12", f"{API}data/2", f"{API}task/12"])
def test_a_suite_never_skips_a_task_for_a_busy_server(server, path, fault):
    server.faults[path] = [fault] * 3
    with pytest.raises(InputError, match=r"Cannot get .*2, .*try again later"):
        OpenMLSuite(id=99).load()
    assert len(OpenMLSuite(id=99).load()) == 2


@pytest.mark.parametrize(
    ("path", "fault", "reason"),
    [
        ("/splits/12", 412, "HTTP 412"),
        ("/splits/12", "broken", "code 745"),
        ("/splits/12", "short", "splits are incomplete"),
        ("/data/2.arff", 404, "HTTP 404"),
        ("/data/2.arff", "short", "published checksum"),
        (f"{API}data/2", "private", "is private"),
    ],
)
def test_a_suite_lists_a_task_with_a_lasting_fault_until_it_is_mended(server, path, fault, reason):
    def skipped():
        (dataset,) = OpenMLSuite(id=99).load()
        return dataset.notes[1]

    server.faults[path] = [fault] * 3
    note = skipped()
    assert re.match(f"Skipped task 12 .*{reason}", note)
    assert "try again" not in note
    server.faults[path] = [503] * 3
    assert skipped() == note
    assert len(OpenMLSuite(id=99).load()) == 2


def test_a_task_that_tests_on_its_training_rows_is_refused(server):
    server.replies["/splits/12"] += "TEST,1,0,0\n"
    for _ in range(2):
        assert "tests on its training rows" in OpenMLSuite(id=99).load()[0].notes[1]
    assert server.requests.count("/splits/12") == 1


def test_a_cache_of_the_first_release_works_offline_and_its_refusals_are_asked_again(server):
    roles = {"targets": ["kind"], "ignored": ["old", "older"], "row_ids": ["tag"]}
    task = {"kind": "Supervised Classification", "is_classification": True, "dataset_id": 1}
    records = {
        "suite-99": [11, 12],
        "refusal-11": "",
        "refusal-12": "OpenML task 12: Dataset not processed yet (code 273).",
        "task-11": task | {"target": "kind", "splits_url": server.url, "n_splits": 6},
        "dataset-1": {"name": "plants", "url": server.url, "md5": None, "credit": ""} | roles,
    }
    stored = {f"{key}.json": json.dumps(value) for key, value in records.items()}
    stored |= {"dataset-1.arff": plants(24), "splits-11.arff": server.replies["/splits/11"]}
    folder = cache_dir() / f"openml-v1/127.0.0.1%3A{server.server_port}"
    folder.mkdir(parents=True)
    for name, text in stored.items():
        (folder / name).write_text(text)
        (folder / f"{name}.sha256").write_text(hashlib.sha256(text.encode()).hexdigest())
    server.faults[f"{API}task/12"] = ["drop"] * 3
    (dataset,) = OpenMLSuite(id=99).load()
    assert (len(dataset), "code 273" in dataset.notes[0]) == (23, True)
    assert set(server.requests) == {f"{API}task/12"}
    assert len(OpenMLSuite(id=99).load()) == 2


USERS_PROGRAM = """
import logging, sys
from harness.data.remote.openml import OpenMLSuite
assert "openml" not in sys.modules
OpenMLSuite(id=99).load()
import openml
assert not logging.root.handlers
print(openml.config.apikey, openml.config.server, openml.config.get_cache_directory())
print(openml.datasets.get_dataset(1).name)
"""


def test_the_users_own_settings_are_neither_sent_nor_changed(server, tmp_path):
    with Repository() as theirs:
        theirs.add_dataset(1, "theirs", plants(3))
        theirs.replies[f"{API}data/1?api_key=0secret"] = theirs.replies[f"{API}data/1"]
        (tmp_path / "config/openml").mkdir(parents=True)
        (tmp_path / "config/openml/config").write_text(f"apikey=0secret\nserver={theirs.url}{API}")
        printed = subprocess.check_output(
            [sys.executable, "-c", USERS_PROGRAM], cwd=ROOT, text=True
        )
    key, address, cache, name = printed.split()
    assert (key, address, name) == ("0secret", theirs.url + API, "theirs")
    assert cache.startswith(str(tmp_path / "openml"))
    assert theirs.requests == [f"{API}data/1?api_key=0secret"]
    assert "task/11" in server.heard
    assert "0secret" not in server.heard


def test_what_openml_holds_against_a_dataset_is_a_warning(server):
    server.add_dataset(1, "plants", plants(24), status="deactivated", error="Bad", warning="Odd")
    assert OpenMLTask(id=11).load()[0].notes[:3] == tuple(
        f"Warning: OpenML dataset 1 {doubt}."
        for doubt in ("is deactivated", "has the error 'Bad'", "has the warning 'Odd'")
    )


@pytest.mark.parametrize("letter", ["é", "\udce9"], ids=["UTF-8", "Latin-1"])
def test_accents(server, letter):
    server.add_dataset(3, "café", plants(24).replace("a,", f"caf{letter},"))
    (dataset,) = OpenML(id=3).load()
    assert (dataset.name, set(dataset.classes)) == ("café", {"café", "b"})


def test_a_name_stays_one_part_of_the_address(server):
    with pytest.raises(InputError, match="no active dataset"):
        OpenML(id="a/b?c").load()
    assert server.requests == [
        f"{API}data/list/status/active/data_name/a%2Fb%3Fc/limit/10000/offset/0"
    ]


def test_a_pause_that_the_server_asks_for_is_kept_within_a_limit(monkeypatch):
    asked, pauses = [0, 3600, 0], []

    def attempt():
        raise network.Transient("busy", asked.pop(0))

    monkeypatch.setattr(time, "sleep", pauses.append)
    with pytest.raises(InputError, match="3 tries"):
        network.with_retries("it", attempt)
    assert pauses == [0.5, 10]


def test_sparse_data(server):
    head = "".join(f"@attribute w{i} {'numeric' if i else '{0,1}'}\n" for i in range(2000))
    arff = f"@relation r\n{head}@attribute kind {{a,b}}\n@data\n{{0 1,7 2.5}}\n{{9 4,2000 b}}\n"
    server.add_dataset(3, "words", arff)
    (dataset,) = OpenML(id=3).load()
    assert sparse.issparse(dataset.X)
    assert dict(dataset.X.todok()) == {(0, 0): 1, (0, 7): 2.5, (1, 9): 4}
    assert dataset.y.tolist() == [0, 1]


def test_uci(server):
    with pytest.raises(InputError, match="na_label"):
        UCI(id=53).load()
    (dataset,) = SOURCES["uci"].load()
    assert (dataset.name, dataset.classes) == ("Regions", ("EU", "NA"))
    assert [(c.name, c.categories) for c in dataset.columns] == [
        ("size", None),
        ("zone", tuple("012")),
    ]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (OpenML(), "needs dataset.id"),
        (OpenML(id=7), r"Unknown id \(code 111\)"),
        (OpenML(id="plnts"), "no active dataset named 'plnts'"),
        (OpenML(id=4), "several targets"),
        (OpenML(id=5), "declares the target 'gone'"),
        (OpenML(id=1, server="127.0.0.1"), "http://"),
        (OpenMLTask(id=13), "learning curve"),
        (OpenMLTask(id=15), "is supervised data stream classification, and only"),
        (OpenMLTask(id=16), "is clustering, and only"),
        (OpenMLSuite(id=98), "holds runs"),
        (OpenMLTask(id=7), "Unknown id"),
        (OpenMLSuite(id=7), "Unknown id"),
        (UCI(id="iris"), "dataset.id=53"),
        (UCI(id=7), "no dataset 7"),
        (UCI(id=8), "dataset=file"),
    ],
)
def test_refusals_are_not_retried(server, source, message):
    server.add_dataset(4, "two", plants(9), target="kind,c")
    server.add_dataset(5, "wrong", plants(9), target="gone")
    server.add_task(15, 1, 24, kind="Supervised Data Stream Classification")
    server.add_task(16, 1, 24, kind="Clustering")
    server.replies[f"{API}study/98"] = server.replies[f"{API}study/99"].replace(">task<", ">run<")
    server.add_uci(8, "Pictures", None, [])
    with pytest.raises(InputError, match=message):
        source.load()
    assert len(server.requests) == len(set(server.requests))


@pytest.mark.parametrize("name", SOURCES)
def test_offline(server, name):
    server.stop()
    with pytest.raises(InputError, match=r"no connection.*dataset=iris"):
        SOURCES[name].load()


@pytest.mark.parametrize("name", SOURCES)
def test_the_cache_works_offline_and_damage_is_repaired(server, name):
    first = summary(SOURCES[name])
    for path in cache_dir().glob("*/127*/*"):
        if path.suffix != ".sha256":
            path.write_bytes(path.read_bytes()[:-20])
    assert summary(SOURCES[name]) == first
    server.stop()
    assert summary(SOURCES[name]) == first
    for path in cache_dir().glob("*/127*/dataset-*.[ac]*[fv]"):
        path.write_bytes(path.read_bytes().replace(b"0", b"1"))
    with pytest.raises(InputError, match="no sound copy"):
        SOURCES[name].load()


FAULTS = [
    *(("id", f"{API}data/1", fault) for fault in (500, 429, "busy", "cut", "drop", "page")),
    ("task", f"{API}task/11", "unprocessed"),
    *(("id", "/data/1.arff", fault) for fault in (500, 429, "cut", "short")),
    *(("task", "/splits/11", fault) for fault in ("busy", "cut", "short", "page")),
    *(("uci", "/api/dataset?id=53", fault) for fault in (500, 429, "status 500", "page")),
    *(("uci", "/static/53/data.csv", fault) for fault in (503, "cut", "page")),
]


@pytest.mark.parametrize(("name", "path", "fault"), FAULTS)
def test_a_fault_is_tried_three_times_and_leaves_nothing_behind(server, name, path, fault):
    server.faults[path] = [fault] * 5
    cause = {
        "cut": "cut off",
        "short": "checksum|incomplete",
        "busy": "107",
        "unprocessed": "273",
        "page": "",
        "drop": "closed",
    }
    end = "" if fault == "short" else "3 tries"  # the same fault three times is the server's own
    with pytest.raises(InputError, match=f"({cause.get(fault, fault)}).*{end}"):
        SOURCES[name].load()
    assert server.requests.count(path) == 3
    left = entries()
    assert len(SOURCES[name].load()[0]) in (23, 12)
    assert server.requests.count(path) == 6
    assert set(left) < set(entries())
    assert not any(entry.startswith("partial") for entry in left)


@pytest.mark.parametrize(
    ("source", "path", "fault", "tries"),
    [
        (OpenML, f"{API}data/1", "stall", 1),
        (OpenML, "/data/1.arff", "hang", 3),
        (UCI, "/api/dataset?id=1", "stall", 1),
    ],
)
def test_a_stall_ends_in_a_message(server, source, path, fault, tries):
    if fault == "hang":  # so that only the download meets the short timeout
        server.faults[path] = [404]
        with pytest.raises(InputError, match="HTTP 404"):
            source(id=1).load()
    server.faults[path] = [fault] * 3
    with pytest.raises(InputError, match=r"0.3 seconds \(see dataset.timeout\)"):
        source(id=1, timeout=0.3).load()
    assert len(server.faults[path]) >= 3 - tries


def test_the_server_has_longer_to_make_splits(server):
    OpenML(id=1).load()
    server.faults["/splits/11"] = [1.0]  # seconds before the first byte
    assert len(OpenMLTask(id=11, timeout=0.5).load()[0].splits) == 6
    assert server.requests == [f"{API}data/1", "/data/1.arff", f"{API}task/11", "/splits/11"]


def test_replies_recorded_from_openml(repository, outside):
    def recorded(name, path):
        text = (outside / "openml" / name).read_text()
        return re.sub(r"(<oml:(url|data_splits_url)>)[^<]*", rf"\g<1>{repository.url}{path}", text)

    repository.replies |= {
        f"{API}data/2": recorded("dataset-2.xml", "/anneal"),
        f"{API}task/1882": recorded("task-1882.xml", "/splits"),
        "/anneal": (outside / "openml/dataset-2.arff").read_bytes().decode(),
        "/splits": gzip.decompress((outside / "openml/splits-1882.arff.gz").read_bytes()).decode(),
    }
    (dataset,) = OpenMLTask(id=1882).load()
    assert (len(dataset), len(dataset.classes), len(dataset.splits)) == (898, 5, 100)
    assert sorted(np.concatenate([s.test for s in dataset.splits[:10]])) == list(range(898))
