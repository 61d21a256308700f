"""An OpenML server behind the cache. With all in the cache, the client is not even imported.

The openml client asks for the descriptions. The files are downloaded here, because the client
has no timeout, shows no progress for them, and trusts a damaged copy in its own cache.
"""

import contextlib
import logging
import os
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import requests

from harness.data.remote.cache import Cache
from harness.data.remote.network import Transient, Unavailable, ask, download
from harness.errors import InputError

T = TypeVar("T")

_SERVER_BUSY = (107, 429, 500, 502, 503, 504)  # its database is overloaded, or an HTTP status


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


@dataclass(frozen=True)
class Size:
    rows: int | None = None
    features: int | None = None


class Server(Cache):
    def dataset_id(self, name: str) -> int:
        """The oldest active version of that name."""

        def question(openml: Any) -> int:
            found = openml.datasets.list_datasets(
                data_name=name, status="active", output_format="dataframe"
            )
            if found.empty:
                raise InputError(
                    f"OpenML has no active dataset named '{name}'. Check the name, or give its "
                    "number as dataset.id."
                )
            return int(found["did"].min())

        return self._ask(f"name-{name}", f"OpenML dataset '{name}'", int, question)

    def description(self, number: int) -> Description:
        def question(openml: Any) -> Description:
            about = openml.datasets.get_dataset(number)
            authors = about.creator if isinstance(about.creator, list) else [about.creator]
            source = f"OpenML dataset {number}, licence: {about.licence or 'not stated'}"
            return Description(
                about.name,
                about.url,
                about.md5_checksum,
                _names(about.default_target_attribute),
                _names(about.ignore_attribute),
                _names(about.row_id_attribute),
                f"{', '.join(filter(None, authors))} ({source})" if any(authors) else source,
            )

        return self._ask(f"dataset-{number}", f"OpenML dataset {number}", Description, question)

    def size(self, number: int) -> Size:
        """What the server says of a dataset's size, which may be nothing."""

        def question(openml: Any) -> Size:
            try:
                about = openml.datasets.get_dataset(number, download_qualities=True).qualities
                return Size(int(about["NumberOfInstances"]), int(about["NumberOfFeatures"]) - 1)
            except requests.ConnectionError:
                raise
            except Exception:  # it only saves a download: the data itself tells the size too
                return Size()

        return self._ask(f"size-{number}", f"the size of OpenML dataset {number}", Size, question)

    def task(self, number: int) -> Task:
        def question(openml: Any) -> Task:
            try:
                task = openml.tasks.get_task(number)
            except NotImplementedError:
                return Task("neither classification nor regression", False, 0, None, None, None)
            procedure = getattr(task, "estimation_procedure", {})
            stated = procedure.get("parameters") or {}
            repeats, folds = (int(stated.get(f"number_{of}") or 0) for of in ("repeats", "folds"))
            return Task(
                task.task_type,
                isinstance(task, openml.tasks.OpenMLClassificationTask)
                and not isinstance(task, openml.tasks.OpenMLLearningCurveTask),
                int(task.dataset_id),
                getattr(task, "target_name", None),
                procedure.get("data_splits_url"),
                repeats * folds if procedure.get("type") == "crossvalidation" else None,
            )

        return self._ask(f"task-{number}", f"OpenML task {number}", Task, question)

    def suite(self, name: str) -> list[int]:
        def question(openml: Any) -> list[int]:
            try:
                return list(openml.study.get_suite(name).tasks or [])
            except ValueError as error:
                if "entity type" not in str(error):
                    raise
                raise InputError(f"OpenML study {name} holds runs, and is no suite.") from None

        return self._ask(f"suite-{name}", f"OpenML suite {name}", list[int], question)

    def refusal(self, task: int) -> str:
        """Why the server withholds a task, or "". It is kept, so that a suite loads offline."""

        def fetch() -> str:
            try:
                if (found := self.task(task)).is_classification:
                    self.description(found.dataset_id)
            except Unavailable:
                raise
            except InputError as error:
                return str(error).removesuffix(" Check dataset.id.")
            return ""

        return self.record(f"refusal-{task}", f"OpenML task {task}", str, fetch)

    def data_file(self, number: int, about: Description) -> Path:
        subject = f"OpenML dataset {number}"
        return self.file(
            f"dataset-{number}.arff",
            subject,
            lambda path: download(subject, about.url, path, self.timeout, about.md5),
        )

    def _ask(self, key: str, subject: str, kind: type[T], question: Callable[[Any], T]) -> T:
        def fetch() -> T:
            with self._client() as openml:
                try:
                    return ask(subject, lambda: question(openml), self.timeout)
                except (InputError, Transient):
                    raise
                except openml.exceptions.OpenMLPrivateDatasetError:
                    raise InputError(f"{subject} is private. Choose another dataset.id.") from None
                except openml.exceptions.OpenMLServerException as error:
                    reason = f"{error.message.removesuffix(' - None')} (code {error.code})"
                    if error.code in _SERVER_BUSY:
                        raise Transient(reason) from None
                    raise InputError(f"{subject}: {reason}. Check dataset.id.") from None
                except Exception as error:  # the client fails in many ways on an error page
                    status = str(error).partition("Status code: ")[2][:3]
                    reason = f"HTTP {status}" if status else f"something unreadable ({error!r:.80})"
                    raise Transient(f"the server answered {reason}") from None

        return self.record(key, subject, kind, fetch)

    @contextlib.contextmanager
    def _client(self) -> Iterator[Any]:
        """The client, set up for one call. A program that also uses it gets its settings back."""
        with contextlib.ExitStack() as undo:
            if "OPENML_CACHE_DIR" not in os.environ:  # its import starts a log there
                os.environ["OPENML_CACHE_DIR"] = str(self.folder.parent / "client")
                undo.callback(os.environ.pop, "OPENML_CACHE_DIR")
            import openml

            scratch = undo.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
            api = self.server if "/api/" in self.server else f"{self.server}/api/v1/xml"
            settings = {
                "server": api,
                "connection_n_retries": 1,
                "_root_cache_directory": Path(scratch),
            }
            for name, value in settings.items():
                undo.callback(setattr, openml.config, name, getattr(openml.config, name))
                setattr(openml.config, name, value)
            # It logs to the root logger, which would gain a handler if it had none.
            logging.root.addHandler(silence := logging.NullHandler())
            undo.callback(logging.root.removeHandler, silence)
            undo.callback(logging.disable, logging.root.manager.disable)
            logging.disable(logging.WARNING)
            yield openml


def _names(given: str | list[str] | None) -> list[str]:
    """OpenML lists columns as several elements, or in one with commas and perhaps quotes."""
    joined = ",".join(given) if isinstance(given, list) else given or ""
    return [name for part in joined.split(",") if (name := part.strip().strip("\"'"))]
