"""`dataset=uci`: the sets that the UCI Machine Learning Repository offers as one CSV file."""

import os
from dataclasses import dataclass, field, replace
from pathlib import Path

import msgspec

from harness.data.dataset import Dataset
from harness.data.files.dialect import Dialect
from harness.data.files.reading import read_table
from harness.data.remote.cache import Cache
from harness.data.remote.declared import with_declared
from harness.data.remote.network import Transient, is_temporary, requested, save
from harness.data.tables.interpret import interpret
from harness.data.tables.roles import Roles, match_name
from harness.data.tables.table import Table
from harness.errors import WARNING, InputError

_CSV = Dialect(format="text", separator=",", decimal=".", header=True, skip_lines=0)
_NO_FEATURE = {"ID": "an id, says UCI", "Other": "not a feature, says UCI"}


@dataclass(frozen=True)
class _Variable:
    name: str
    role: str | None = None
    type: str | None = None


@dataclass(frozen=True)
class _Description:
    name: str
    data_url: str | None = None
    variables: list[_Variable] = field(default_factory=list)
    creators: list[str] | None = None
    num_instances: int | None = None


@dataclass(frozen=True)
class _Reply:
    status: int  # the API's own, which can be an error where HTTP's is 200
    data: object = None


@dataclass(frozen=True, kw_only=True)
class UCI(Roles):
    id: str | int | None = None
    name: str | None = None
    server: str | None = None
    timeout: float = 8.0

    def load(self) -> list[Dataset]:
        if not str(self.id).isdecimal():
            raise InputError("dataset=uci needs the dataset's number, as in dataset.id=53.")
        number = int(str(self.id))
        address = (
            self.server or os.environ.get("HARNESS_UCI_SERVER") or "https://archive.ics.uci.edu"
        )
        cache, subject = Cache("uci", address.rstrip("/"), self.timeout), f"UCI dataset {number}"
        about = cache.record(
            f"dataset-{number}", subject, _Description, lambda: _describe(cache, subject, number)
        )
        path = cache.file(
            f"dataset-{number}.csv", subject, lambda to: _fetch(cache, subject, about, to)
        )
        table = self._declare(read_table(path, _CSV, origin=subject), about)
        credit = f"{', '.join(about.creators)} ({subject})" if about.creators else subject
        return [interpret(table, self, self.name or about.name, source=subject, credit=credit)]

    def _declare(self, table: Table, about: _Description) -> Table:
        variables = about.variables
        targets = [v.name for v in variables if v.role == "Target"]
        ignored = {v.name: _NO_FEATURE[v.role] for v in variables if v.role in _NO_FEATURE}
        categorical = (match_name(table, v.name) for v in variables if v.type == "Categorical")
        table = replace(table, categorical=frozenset(filter(None, categorical)))
        if about.num_instances not in (None, len(table)):
            note = f"{WARNING}UCI lists {about.num_instances:,} rows, but sent {len(table):,}."
            table = replace(table, notes=(*table.notes, note))
        return with_declared(table, self, targets, ignored)


def _describe(cache: Cache, subject: str, number: int) -> _Description:
    url = f"{cache.server.removesuffix('/api/dataset')}/api/dataset?id={number}"
    with requested(subject, url, cache.timeout) as response:
        content = response.content
    try:
        reply = msgspec.json.decode(content, type=_Reply, strict=False)
        if is_temporary(reply.status):
            raise Transient(f"the server answered status {reply.status}")
        if reply.status == 404:
            raise InputError(f"UCI has no dataset {number}. Check dataset.id.")
        if reply.status != 200:
            raise InputError(f"UCI refuses dataset {number} with status {reply.status}.")
        about = msgspec.convert(reply.data, _Description, strict=False)
    except msgspec.MsgspecError as error:
        raise Transient(f"the reply (HTTP {response.status_code}) is unreadable: {error}") from None
    if not about.data_url:
        raise InputError(
            f"UCI does not offer dataset {number} ('{about.name}') as one table. Download its "
            "files from the repository's page, and use dataset=file."
        )
    return about


def _fetch(cache: Cache, subject: str, about: _Description, path: Path) -> None:
    """UCI publishes no checksum, so the file must at least be an even table of those columns."""
    with requested(subject, str(about.data_url), cache.timeout) as response:
        save(subject, response, path)
    try:
        table = read_table(path, _CSV, origin="the download")
    except InputError as error:
        raise Transient(str(error).partition(". ")[0].rstrip(".")) from None
    if not len(table) or (
        about.variables and not any(match_name(table, v.name) for v in about.variables)
    ):
        raise Transient("the download is not the table that UCI describes")
