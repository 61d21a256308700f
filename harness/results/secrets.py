"""Keeps passwords and tokens out of whatever is shown or stored."""

import re

HIDDEN = "***"

# People type passwords with / and @ unescaped, so one runs to the last @ of the word.
_USER_INFO = re.compile(r"(?<=://)(?:[^\s/:]*:\S*|[^\s/]*)@")
# A closing quote is not part of the value, so redacted JSON is still JSON.
_QUERY_SECRET = re.compile(
    r"(?i)([?&;][\w-]*(?:password|passwd|pwd|token|secret|key|odbc_connect)[\w-]*=)"
    r"""(?:\\\S|'(?=\S)|[^&\s"'\\])+"""
)


def redact(text: str) -> str:
    return _QUERY_SECRET.sub(rf"\1{HIDDEN}", _USER_INFO.sub(f"{HIDDEN}@", text))
