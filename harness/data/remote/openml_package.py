"""The openml package, borrowed for one try. Its settings are global, and may be the user's too."""

import re
import tempfile
import threading
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from typing import Any
from unittest.mock import Mock, patch

import requests

from harness.data.remote.cache import Cache, T
from harness.data.remote.network import Refused, Transient, requested, save
from harness.errors import InputError

# An overloaded database, a dataset that is not processed yet, or the HTTP status of that number.
_TEMPORARY_CODES = (107, 273, 429, 500, 502, 503, 504)
_PRIVATE_CODE = 112
_one_borrower = threading.Lock()


def with_package(cache: Cache, subject: str, ask: Callable[[Any], T], to: Path | None = None) -> T:
    """`ask(openml)`. An ARFF file is written `to` a path as sent, since the package recodes it."""
    try:
        import openml
    except Exception as error:  # the import reads the user's settings and makes folders
        raise InputError(f"The openml package cannot start: {error}") from None

    def get(url: str, params: object, headers: dict[str, str]) -> requests.Response:
        """The package's own sets no time limit, and sends the user's API key in `params`."""
        with requested(subject, url, cache.timeout, headers) as response:
            response.encoding = "utf-8"
            if not to or (not response.ok and "oml:error" in response.text):
                _ = response.content  # read here, where a stall is noticed
                return response
            save(subject, response, to)
        response._content = to.read_bytes()
        if not re.search(rb"(?i)@relation", response.content):  # as under overload
            raise Transient(f"the reply is no ARFF file, but {response.text[:60]!r}")
        return response

    transport = Mock(Session=lambda: nullcontext(Mock(get=get)), exceptions=requests.exceptions)
    api = cache.server if "/api/" in cache.server else f"{cache.server}/api/v1/xml"
    with (
        _one_borrower,
        tempfile.TemporaryDirectory() as empty,  # it would trust a damaged copy in its own cache
        patch.object(openml.config, "get_cache_directory", lambda: empty),
        patch.multiple(openml.config, server=api, connection_n_retries=1),
        # Its calls of logging.info would give the user's root logger a handler.
        patch.multiple(openml._api_calls, requests=transport, logging=Mock()),
    ):
        try:
            return ask(openml)
        except openml.exceptions.OpenMLServerException as error:
            stated = f"{error.message.removesuffix(' - None')} (code {error.code})"
            if error.code in _TEMPORARY_CODES:
                raise Transient(stated) from None
            why = "it is private, and no API key is sent" if error.code == _PRIVATE_CODE else stated
            raise Refused(f"Cannot get {subject}: {why}.") from None
        except (InputError, Transient, OSError):
            raise
        except Exception as error:  # its parsers fail in many ways on an error page
            raise Transient("the reply is unreadable") from error
