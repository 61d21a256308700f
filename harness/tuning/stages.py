"""Work in stages. The Calls of one stage can run side by side, and the next stage waits for them.

A Tuner only says what is to be called. Whoever runs it chooses where: here, or on a pool.
"""

from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias, TypeVar

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Call:
    function: Callable[..., Any]  # it takes the Tuner and the Dataset, then `arguments`
    arguments: tuple[Any, ...]
    part_of: Literal["search", "recheck", "refit", "last"]  # the last step also tests and inspects
    share: float = 1.0  # of one inner fold, recheck or refit
    # If what it returns is plain data: its name within the outer fold, and its type.
    saved_as: tuple[str, Any] | None = None
    is_foreseen: bool = True  # false where only earlier scores call for it


# Yields each stage's Calls, is sent what they returned, and ends with a T.
Stages: TypeAlias = Generator[list[Call], list[Any], T]


def run_stages(stages: Stages[T], make_calls: Callable[[list[Call]], list[Any]]) -> T:
    try:
        calls = next(stages)
        while True:
            calls = stages.send(make_calls(calls))
    except StopIteration as end:
        outcome: T = end.value
        return outcome
