"""Talking to a server: time limits, bounded retries, and downloads that show their progress."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import requests
import tenacity
from rich.progress import BarColumn, DownloadColumn, Progress, TextColumn, TransferSpeedColumn

from harness.console import err
from harness.data.limits import check_limit
from harness.errors import InputError

PAUSES = (0.5, 2.0)  # seconds before each retry
LONGEST_PAUSE = 10.0  # the most of a server's Retry-After that is honoured
OFFLINE_SETS = "The bundled sets, such as dataset=iris, sonar or wdbc, work offline."
_WITHHELD = (403, 404, 410, 412)


class Transient(Exception):
    """A failure that another try may not meet."""

    def __init__(self, reason: str, pause: float = 0.0) -> None:
        super().__init__(reason)
        self.pause = pause


class Faulty(Transient):
    """A file arrived whole and failed its check. If it always does, the server's copy is bad."""


class Refused(InputError):
    """The server answers, and has no sound copy to give. Waiting will not help."""


class Unavailable(InputError):
    """The server gave no usable reply. That says nothing about the data that was asked for."""

    def __init__(self, subject: str, reason: str) -> None:
        super().__init__(
            f"Cannot get {subject}, and the cache has no sound copy: {reason}. Check the network "
            f"and dataset.server, or try again later. {OFFLINE_SETS}"
        )


def with_retries(subject: str, attempt: Callable[[], object]) -> None:
    def pause(state: tenacity.RetryCallState) -> float:
        failure = state.outcome.exception() if state.outcome else None
        asked = min(failure.pause, LONGEST_PAUSE) if isinstance(failure, Transient) else 0
        return max(asked, tenacity.wait_chain(*map(tenacity.wait_fixed, PAUSES))(state))

    tries, transient = len(PAUSES) + 1, tenacity.retry_if_exception_type(Transient)
    stop = tenacity.stop_after_attempt(tries)
    try:
        tenacity.Retrying(retry=transient, stop=stop, wait=pause, reraise=True)(attempt)
    except Faulty as failure:
        raise Refused(f"The server's copy of {subject} is faulty: {failure}.") from None
    except Transient as failure:
        raise Unavailable(subject, f"{failure} ({tries} tries)") from None


@contextmanager
def requested(
    subject: str, url: str, timeout: float, headers: dict[str, str] | None = None
) -> Iterator[requests.Response]:
    """One try, whose body the caller reads. `timeout` bounds each silence, not the whole reply.

    No connection and no reply are final, so that a command fails quickly when it is offline.
    """
    silence = f"{timeout:g} seconds (see dataset.timeout)"
    try:
        response = requests.get(url, headers=headers, stream=True, timeout=timeout)
    except requests.Timeout:
        raise Unavailable(subject, f"no reply within {silence}") from None
    except requests.RequestException as error:
        if "Connection aborted" in str(error):
            raise Transient("the server closed the connection") from None
        secure = "secure " if isinstance(error, requests.exceptions.SSLError) else ""
        raise Unavailable(subject, f"no {secure}connection to the server") from None
    with response:
        if is_temporary(response.status_code):
            pause = response.headers.get("Retry-After", "")
            reason = f"the server answered HTTP {response.status_code}"
            raise Transient(reason, float(pause) if pause.isdecimal() else 0.0)
        try:
            yield response
        except requests.RequestException:
            raise Transient(f"the reply was cut off, or stalled for {silence}") from None


def is_temporary(status: int) -> bool:
    return status in (408, 429) or status >= 500


def save(subject: str, response: requests.Response, path: Path) -> None:
    """Writes the reply's body to `path`."""
    if response.status_code in _WITHHELD:
        raise Refused(f"The server does not give out {subject} (HTTP {response.status_code}).")
    if response.status_code != 200:
        raise Unavailable(subject, f"the server answered HTTP {response.status_code}")
    total = int(text) if (text := response.headers.get("Content-Length", "")).isdecimal() else None
    label = TextColumn("Downloading {task.description}", markup=False)
    columns = (label, BarColumn(20), DownloadColumn(), TransferSpeedColumn())
    with path.open("wb") as file, Progress(*columns, console=err, redirect_stdout=False) as bar:
        task = bar.add_task(subject, total=total)
        for block in response.iter_content(2**16):
            file.write(block)
            check_limit("bytes", max(file.tell(), total or 0), subject, "Choose a smaller dataset.")
            bar.update(task, completed=response.raw.tell() or file.tell())
