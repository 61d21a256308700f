"""Damaged copies of the samples are read or refused, and never crash, hang or eat the memory."""

import random
import signal
import tracemalloc
import zlib
from contextlib import suppress
from pathlib import Path

import pytest

from harness.data.files.source import File
from harness.errors import InputError

TEXT = (".csv", ".tab", ".tsv", ".arff", ".libsvm")
SAMPLES = sorted(p for p in Path(__file__).with_name("awkward").iterdir() if p.suffix in TEXT)
PIECES = [
    *(b'"', b"'", b",", b";", b"\t", b" ", b"\n", b"\r", b"\0", b"\xff", b"{", b"}", b"%", b":"),
    *(b"?", b"-", b"1e999", b"9" * 30, b"999999999:1 ", b"@data\n", b"Total", b"<", b"\\", b"\n\n"),
]
CPU_SECONDS, BYTES = 20, 300_000_000  # far above any sound reading


def damaged(content, rng):
    for _ in range(rng.randint(1, 4)):
        # Headers are short, and most of a parser's rules are about them.
        start = rng.randrange(min(len(content), rng.choice([80, len(content)])) + 1)
        end = start + rng.choice([0, 0, 1, 5, 60, len(content)])
        middle = rng.choice([b"", rng.choice(PIECES), rng.choice(PIECES), content[start:end] * 2])
        content = content[:start] + middle + content[end:]
    return content


@pytest.fixture
def capped():
    previous = signal.signal(signal.SIGVTALRM, lambda *_: pytest.fail("a reader spins"))
    tracemalloc.start()
    yield
    signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    signal.signal(signal.SIGVTALRM, previous)
    tracemalloc.stop()


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.name)
def test_a_damaged_file_is_read_or_refused(sample, write, capped):
    rng = random.Random(zlib.crc32(sample.name.encode()))
    for _ in range(12):
        path = write(damaged(sample.read_bytes(), rng))
        keys = rng.choice([{}, {}, {"target": 1}, {"transpose": True}])
        signal.setitimer(signal.ITIMER_VIRTUAL, CPU_SECONDS)
        with suppress(InputError):  # which the command turns into exit code 2
            (dataset,) = File(path=path, **keys).load()
            assert dataset.X.shape == (len(dataset.y), len(dataset.columns))
        assert tracemalloc.get_traced_memory()[1] < BYTES
