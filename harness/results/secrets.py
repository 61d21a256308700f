"""Keeps passwords and tokens out of whatever is shown or stored."""

import re

_USER_INFO = re.compile(r"(?<=://)[^/\s]*@")
_QUERY_SECRET = re.compile(
    r"(?i)([?&][\w-]*(?:password|passwd|pwd|token|secret|key)[\w-]*=)[^&\s]+"
)


def redact(text: str) -> str:
    return _QUERY_SECRET.sub(r"\1***", _USER_INFO.sub("***@", text))
