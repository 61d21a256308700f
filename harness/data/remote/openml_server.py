"""An OpenML server's XML API, behind the cache.

The openml package is not used, because it has no time limit, sends the user's API key to any
server, and trusts a damaged copy in its own cache.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar
from urllib.parse import quote
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import requests

from harness.data.remote.cache import Cache
from harness.data.remote.network import Refused, Transient, requested, save
from harness.errors import InputError

T = TypeVar("T")

_OML = {"": "http://openml.org/openml"}
_CLASSIFICATION = "1"  # a task type
# OpenML's error codes. The temporary ones mean an overloaded database, a dataset that is not
# processed yet, or the HTTP status of that number.
_TEMPORARY = ("107", "273", "429", "500", "502", "503", "504")
_PRIVATE, _EMPTY_LIST = "112", "372"


@dataclass(frozen=True)
class Description:
    name: str
    url: str
    md5: str | None
    targets: list[str]
    ignored: list[str]
    row_ids: list[str]
    credit: str


@dataclass(frozen=True)
class Task:
    kind: str
    is_classification: bool
    dataset_id: int
    target: str | None
    splits_url: str | None
    n_splits: int | None  # where the task states it

    @property
    def is_regression(self) -> bool:
        return self.kind.lower() == "supervised regression"


@dataclass(frozen=True)
class Size:
    rows: int | None = None
    features: int | None = None


class Server(Cache):
    def dataset_id(self, name: str) -> int:
        """The oldest active version of that name."""

        def read(listing: Element) -> int:
            return min(map(int, _texts(listing, "dataset/did")))

        route = f"data/list/status/active/data_name/{quote(name, safe='')}/limit/10000/offset/0"
        try:
            return self._ask(f"name-{name}", f"OpenML dataset '{name}'", route, int, read)
        except Refused as refusal:
            if f"(code {_EMPTY_LIST})" not in str(refusal):
                raise
            raise InputError(
                f"OpenML has no active dataset named '{name}'. Check the name, or give its "
                "number as dataset.id."
            ) from None

    def description(self, number: int) -> Description:
        subject = f"OpenML dataset {number}"

        def read(about: Element) -> Description:
            authors = ", ".join(_texts(about, "creator"))
            source = f"{subject}, licence: {_text(about, 'licence') or 'not stated'}"
            return Description(
                _texts(about, "name")[0],
                _texts(about, "url")[0],
                _text(about, "md5_checksum"),
                _names(about, "default_target_attribute"),
                _names(about, "ignore_attribute"),
                _names(about, "row_id_attribute"),
                f"{authors} ({source})" if authors else source,
            )

        return self._ask(f"dataset-{number}", subject, f"data/{number}", Description, read)

    def size(self, number: int) -> Size:
        """What the server says of a dataset's size, which may be nothing."""

        def read(qualities: Element) -> Size:
            values = {_text(each, "name"): _text(each, "value") for each in qualities}
            rows, columns = values.get("NumberOfInstances"), values.get("NumberOfFeatures")
            return Size(int(float(rows)), int(float(columns)) - 1) if rows and columns else Size()

        subject = f"the size of OpenML dataset {number}"
        try:
            return self._ask(f"size-{number}", subject, f"data/qualities/{number}", Size, read)
        except InputError:  # it only saves a download: the data itself tells the size too
            return Size()

    def task(self, number: int) -> Task:
        def read(task: Element) -> Task:
            data, procedure = "input/data_set", "input/estimation_procedure"
            repeats, folds = (
                int(_text(task, f"{procedure}/parameter[@name='number_{of}']") or 0)
                for of in ("repeats", "folds")
            )
            return Task(
                _texts(task, "task_type")[0],
                _text(task, "task_type_id") == _CLASSIFICATION,
                int(_text(task, f"{data}/data_set_id") or 0),
                _text(task, f"{data}/target_feature"),
                _text(task, f"{procedure}/data_splits_url"),
                repeats * folds if _text(task, f"{procedure}/type") == "crossvalidation" else None,
            )

        return self._ask(f"task-{number}", f"OpenML task {number}", f"task/{number}", Task, read)

    def suite(self, name: str) -> list[int]:
        def read(study: Element) -> list[int]:
            if _texts(study, "main_entity_type")[0] != "task":
                raise Refused(f"OpenML study {name} holds runs, and is no suite.")
            return list(map(int, _texts(study, "tasks/task_id")))

        route = f"study/{quote(name, safe='')}"
        return self._ask(f"suite-{name}", f"OpenML suite {name}", route, list[int], read)

    def data_file(self, number: int, about: Description) -> Path:
        subject = f"OpenML dataset {number}"
        return self.file(
            f"dataset-{number}.arff",
            subject,
            lambda path: self.download(subject, about.url, path, about.md5),
        )

    def download(self, subject: str, url: str, path: Path, md5: str | None = None) -> None:
        with requested(subject, url, self.timeout) as response:
            _raise_stated_error(subject, response)
            save(subject, response, path, md5)

    def _ask(
        self, key: str, subject: str, route: str, kind: type[T], read: Callable[[Element], T]
    ) -> T:
        api = self.server if "/api/" in self.server else f"{self.server}/api/v1/xml"

        def fetch() -> T:
            with requested(subject, f"{api}/{route}", self.timeout) as response:
                _raise_stated_error(subject, response, " Check dataset.id.")
                content = response.content
            try:
                reply = ElementTree.fromstring(content)
                if response.ok and reply.tag.startswith(f"{{{_OML['']}}}"):
                    return read(reply)
            except Refused:
                raise
            except (ElementTree.ParseError, IndexError, ValueError):
                pass  # an error page, or a reply that lacks a part
            raise Transient(f"the reply (HTTP {response.status_code}) is unreadable")

        return self.record(key, subject, kind, fetch)


def _raise_stated_error(subject: str, response: requests.Response, fix: str = "") -> None:
    """OpenML states an error in the body, with a code of its own."""
    code = message = None
    if not response.ok:
        with suppress(ElementTree.ParseError):
            error = ElementTree.fromstring(response.content)
            code, message = _text(error, "code"), _text(error, "message")
    if code in _TEMPORARY:
        raise Transient(f"{message} (code {code})")
    if code == _PRIVATE:
        raise Refused(f"{subject} is private, and only public data can be read.")
    if code:
        raise Refused(f"Cannot get {subject}: {message} (code {code}).{fix}")


def _texts(element: Element, path: str) -> list[str]:
    return [text for each in element.findall(path, _OML) if (text := (each.text or "").strip())]


def _text(element: Element, path: str) -> str | None:
    return next(iter(_texts(element, path)), None)


def _names(about: Element, role: str) -> list[str]:
    """OpenML lists columns as several elements, or in one with commas and perhaps quotes."""
    parts = ",".join(_texts(about, role)).split(",")
    return [name for part in parts if (name := part.strip().strip("\"'"))]
