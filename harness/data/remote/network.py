"""Talking to a server: deadlines, bounded retries, and downloads that show their progress."""

import contextlib
import hashlib
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from pathlib import Path
from typing import TypeVar

import requests
from rich.progress import BarColumn, DownloadColumn, Progress, TextColumn, TransferSpeedColumn

from harness.console import err
from harness.data.limits import check_limit
from harness.errors import InputError

T = TypeVar("T")

PAUSES = (0.5, 2.0)  # seconds before each retry
LONGEST_PAUSE = 10.0  # the most of a server's Retry-After that is honoured
OFFLINE_SETS = "The bundled sets, such as dataset=iris, sonar or wdbc, work offline."


class Transient(Exception):
    """A failure that another try may not meet."""

    def __init__(self, reason: str, pause: float = 0.0) -> None:
        super().__init__(reason)
        self.pause = pause


class Unavailable(InputError):
    """The server gave no usable reply. That says nothing about the data that was asked for."""

    def __init__(self, subject: str, reason: str) -> None:
        super().__init__(
            f"Cannot get {subject}, and the cache has no sound copy: {reason}. Check the network "
            f"and dataset.server, or try again later. {OFFLINE_SETS}"
        )


def with_retries(subject: str, attempt: Callable[[], T]) -> T:
    for pause in PAUSES:
        try:
            return attempt()
        except Transient as failure:
            time.sleep(max(pause, min(failure.pause, LONGEST_PAUSE)))
    try:
        return attempt()
    except Transient as failure:
        raise Unavailable(subject, f"{failure} ({len(PAUSES) + 1} tries)") from None


def ask(subject: str, question: Callable[[], T], timeout: float) -> T:
    """One try at a short reply. No connection and no reply are final, so that offline is quick."""
    reply: Future[T] = Future()

    def work() -> None:
        try:
            reply.set_result(question())
        except Exception as error:
            reply.set_exception(error)

    # Neither the openml client nor a DNS look-up takes a timeout, so a stuck one is abandoned.
    threading.Thread(target=work, daemon=True).start()
    try:
        return reply.result(timeout)
    except (TimeoutError, requests.Timeout):
        reason = f"no reply within {timeout:g} seconds (dataset.timeout)"
        raise Unavailable(subject, reason) from None
    except requests.ConnectionError as error:
        if "Connection aborted" in str(error):
            raise Transient("the server closed the connection") from None
        secure = "secure " if isinstance(error, requests.exceptions.SSLError) else ""
        raise Unavailable(subject, f"no {secure}connection to the server") from None
    except requests.RequestException:
        raise Transient("the reply was cut off") from None


def check_status(response: requests.Response) -> None:
    if response.status_code == 429 or response.status_code >= 500:
        pause = response.headers.get("Retry-After", "")
        reason = f"the server answered HTTP {response.status_code}"
        raise Transient(reason, float(pause) if pause.isdecimal() else 0.0)


def download(subject: str, url: str, path: Path, timeout: float, md5: str | None = None) -> None:
    """One try. `timeout` bounds each silence, since a large file may rightly take long."""
    digest, size = hashlib.md5(usedforsecurity=False), 0
    try:
        with requests.get(url, stream=True, timeout=timeout) as response, path.open("wb") as file:
            check_status(response)
            if response.status_code != 200:
                raise Unavailable(subject, f"{url} answered HTTP {response.status_code}")
            length = response.headers.get("Content-Length", "")
            total = int(length) if length.isdecimal() else None
            check_limit("bytes", total or 0, subject, "Choose a smaller dataset.")
            with _progress(subject, total) as show:
                for block in response.iter_content(2**16):
                    size += file.write(block)
                    check_limit("bytes", size, subject, "Choose a smaller dataset.")
                    digest.update(block)
                    show(response.raw.tell() or size)
    except requests.exceptions.ChunkedEncodingError:
        raise Transient("the download was cut off") from None
    except requests.RequestException:
        raise Transient(
            f"the connection failed, or stalled for {timeout:g} seconds (dataset.timeout)"
        ) from None
    if md5 and digest.hexdigest() != md5.lower():
        raise Transient("the download does not match its published checksum")


@contextlib.contextmanager
def _progress(subject: str, total: int | None) -> Iterator[Callable[[int], None]]:
    label = TextColumn("Downloading {task.description}", markup=False)
    columns = (label, BarColumn(20), DownloadColumn(), TransferSpeedColumn())
    with Progress(*columns, console=err, redirect_stdout=False) as progress:
        task = progress.add_task(subject, total=total)
        yield lambda done: progress.update(task, completed=done)
