"""How far the gate lets a number move."""

from typing import Annotated

import msgspec

_NotNegative = Annotated[float, msgspec.Meta(ge=0)]


class Tolerance(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """conf/config.yaml explains each and holds the defaults."""

    error: _NotNegative
    fold_error: _NotNegative
    size: _NotNegative
    params: Annotated[int, msgspec.Meta(ge=0)]
    time: Annotated[float, msgspec.Meta(gt=0)] | None
