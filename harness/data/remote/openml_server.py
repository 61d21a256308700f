"""What an OpenML server holds, asked through the openml package and kept in the cache."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from math import prod
from pathlib import Path
from typing import Any
from urllib.parse import quote

from harness.data.remote.cache import Cache, T
from harness.data.remote.network import Faulty, Refused
from harness.data.remote.openml_package import with_package
from harness.errors import InputError


@dataclass(frozen=True)
class Description:
    name: str
    url: str
    md5: str | None
    targets: list[str]
    ignored: list[str]
    row_ids: list[str]
    credit: str
    flaws: tuple[str, ...] = ()


@dataclass(frozen=True)
class Task:
    kind: str
    dataset_id: int = 0
    target: str | None = None
    splits_url: str | None = None
    n_splits: int | None = None  # where the task states it


@dataclass(frozen=True)
class Size:
    rows: int | None = None
    features: int | None = None


class Server(Cache):
    def dataset_id(self, name: str) -> int:
        """The oldest active version of that name."""

        def ask(openml: Any) -> int:
            wanted = {"data_name": quote(name, safe=""), "status": "active"}
            if (found := openml.datasets.list_datasets(**wanted, output_format="dataframe")).empty:
                raise InputError(f"OpenML has no active dataset named '{name}'. Check dataset.id.")
            return int(found["did"].min())

        return self._ask(f"name-{name}", f"OpenML dataset '{name}'", int, ask)

    def description(self, number: int) -> Description:
        subject = f"OpenML dataset {number}"

        def ask(openml: Any) -> Description:
            # get_dataset drops the status, the error and the warning.
            folder = Path(openml.config.get_cache_directory())
            about = openml.datasets.functions._get_dataset_description(folder, number)
            source = f"{subject}, licence: {_text(about, 'licence') or 'not stated'}"
            authors, status = _text(about, "creator"), _text(about, "status") or "active"
            flaws = [] if status == "active" else [f"is {status.replace('_', ' ')}"]
            flaws += [f"has the {k} '{v}'" for k in ("error", "warning") if (v := _text(about, k))]
            return Description(
                about["oml:name"],
                about["oml:url"],
                _text(about, "md5_checksum") or None,
                _names(about, "default_target_attribute"),
                _names(about, "ignore_attribute"),
                _names(about, "row_id_attribute"),
                f"{authors} ({source})" if authors else source,
                tuple(flaws),
            )

        return self._ask(f"dataset-{number}", subject, Description, ask)

    def size(self, number: int) -> Size:
        def ask(openml: Any) -> Size:
            reply = openml.datasets.functions._get_qualities_xml(number)
            stated = openml.datasets.dataset._parse_qualities_xml(reply)
            rows, columns = (stated.get(f"NumberOf{of}", 0) for of in ("Instances", "Features"))
            return Size(int(rows), int(columns) - 1) if rows > 0 and columns > 0 else Size()

        try:
            return self._ask(f"size-{number}", f"the size of OpenML dataset {number}", Size, ask)
        except InputError:  # it only saves a download: the data itself tells the size too
            return Size()

    def task(self, number: int) -> Task:
        def ask(openml: Any) -> Task:
            try:  # get_task would also need the dataset's features, which OpenML may lack
                task = openml.tasks.functions._get_task_description(number)
            except NotImplementedError as unknown:
                return Task(re.sub(r"^Task type | not supported\.$", "", str(unknown)))
            procedure = task.estimation_procedure
            stated = procedure["parameters"] if procedure["type"] == "crossvalidation" else {}
            n_splits = prod(int(stated.get(f"number_{of}") or 0) for of in ("repeats", "folds"))
            target, url = getattr(task, "target_name", None), procedure["data_splits_url"]
            return Task(task.task_type, task.dataset_id, target, url, n_splits)

        return self._ask(f"task-{number}", f"OpenML task {number}", Task, ask)

    def suite(self, name: str) -> list[int]:
        def ask(openml: Any) -> list[int]:
            try:
                return list(openml.study.get_suite(quote(name, safe="")).tasks or ())
            except ValueError as error:
                if "entity type" in str(error):
                    raise Refused(f"OpenML study {name} holds runs, and is no suite.") from None
                raise

        return self._ask(f"suite-{name}", f"OpenML suite {name}", list[int], ask)

    def download(self, subject: str, url: str, to: Path, md5: str | None = None) -> None:
        def ask(openml: Any) -> None:
            try:
                openml._api_calls._download_text_file(url, md5_checksum=md5 and md5.lower())
            except openml.exceptions.OpenMLHashException as error:
                if "is not UTF-8" not in str(error):  # which it says of bytes that do match
                    raise Faulty("it does not match its published checksum") from None

        with_package(self, subject, ask, to)

    def _ask(self, key: str, subject: str, kind: type[T], ask: Callable[[Any], T]) -> T:
        return self.record(key, subject, kind, lambda: with_package(self, subject, ask))


def _text(about: dict[str, Any], tag: str) -> str:
    value = about.get(f"oml:{tag}") or ""
    return value if isinstance(value, str) else ", ".join(filter(None, value))


def _names(about: dict[str, Any], role: str) -> list[str]:
    """OpenML lists columns as several elements, or in one with commas and perhaps quotes."""
    return [name for part in _text(about, role).split(",") if (name := part.strip().strip("\"'"))]
