"""Prints a Markdown table a row at a time, so that a long benchmark shows what it has so far."""


def show(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)
