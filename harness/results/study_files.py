"""The Studies of a workspace, and the servers that they were published to."""

from pathlib import Path

from msgspec.structs import replace

from harness.errors import InputError, unknown
from harness.results.files import (
    Stored,
    encode,
    file_name,
    write_atomically,
)
from harness.results.folder import Folder
from harness.results.record import ReadingOptions, StudyRecord
from harness.results.secrets import redact
from harness.results.studies import merged, without


class _Server(Stored, frozen=True):
    KIND, FORMAT = "server", 1

    uri: str  # without secrets


class StudyFiles(Folder):
    def remember_server(self, study: str, uri: str | None) -> None:
        """Keeps a sweep's `tracking.uri` for the commands that take no config keys."""
        if uri:
            content = encode(_Server(redact(uri)))
            write_atomically(self._server_path(study), content)
        else:
            self._server_path(study).unlink(missing_ok=True)

    def remembered_server(self, study: str) -> str | None:
        server = self.read(self._server_path(study), _Server)
        return server.uri if server else None

    def extend(self, name: str, cell_ids: list[str], reading_options: ReadingOptions) -> None:
        """Adds Cells to a Study, which becomes the one last run."""
        with self.lock("studies"):
            new = StudyRecord(name=name, cell_ids=cell_ids, reading_options=reading_options)
            self._save_study(merged(self.record(name), new))
            write_atomically(self.root / "last-study", name.encode())

    def record_command(self, name: str, command: str, cell_ids: list[str]) -> None:
        with self.lock("studies"):
            old = self.record(name)
            new = StudyRecord(
                name=name,
                commands=[command],
                cells_by_command={command: cell_ids},
                reading_options=old.reading_options,
            )
            self._save_study(merged(old, new))

    def remove_cells(self, name: str, cell_ids: list[str]) -> StudyRecord:
        """Their Results stay."""
        with self.lock("studies"):
            self._save_study(study := without(self.record(name), cell_ids))
        return study

    def rename(self, old_name: str, new_name: str) -> None:
        """The old name keeps an emptied record, which tells a later `sync` what has left it."""
        with self.lock("studies"):
            old, taken = self.record(old_name), self.record(new_name)
            if taken.cell_ids:
                raise InputError(f"There is already a study '{new_name}'. Choose another name.")
            self._save_study(merged(taken, replace(old, name=new_name)))
            self.remember_server(new_name, self.remembered_server(old_name))
            self._save_study(without(old, old.cell_ids))
            if self.last_name() == old_name:
                write_atomically(self.root / "last-study", new_name.encode())

    def record(self, name: str) -> StudyRecord:
        """Empty if there is no such Study."""
        return self.read(self._study_path(name), StudyRecord) or StudyRecord(name=name)

    def records(self) -> list[StudyRecord]:
        """With those of Studies that were removed or renamed, which have no Cells."""
        paths = sorted((self.root / "studies").glob("*.json"))
        return self.readable(paths, lambda path: self.read(path, StudyRecord))

    def with_cells(self) -> list[StudyRecord]:
        return [study for study in self.records() if study.cell_ids]

    def last_name(self) -> str | None:
        path = self.root / "last-study"
        return path.read_text("utf-8", "replace") if path.exists() else None

    def find(self, name: str | None) -> StudyRecord:
        """The Study of that name, else the one last run."""
        studies = {study.name: study for study in self.with_cells()}
        if not studies:
            raise InputError(
                f"There are no results in {self.root}. Run a sweep first, or name its folder "
                "with --workspace."
            )
        if name is None:
            return studies.get(self.last_name() or "") or next(iter(studies.values()))
        if name not in studies:
            raise unknown("study", name, studies)
        return studies[name]

    def _save_study(self, study: StudyRecord) -> None:
        write_atomically(self._study_path(study.name), encode(study))

    def _study_path(self, name: str) -> Path:
        return self.root / "studies" / f"{file_name(name)}.json"

    def _server_path(self, study: str) -> Path:
        return self.root / "servers" / f"{file_name(study)}.json"
