"""Whether another machine runs the same code, which a Result's fingerprint takes for granted."""

import hashlib
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from harness.locations import PACKAGE
from harness.running.pools.pool import PoolBroken

if TYPE_CHECKING:
    from harness.tuning.tuner import Tuner


def release() -> str:
    """The package's version, with a digest of its source and of the computing libraries."""
    from harness.evaluation.fingerprint import code_digest, library_versions

    digest = hashlib.sha256(code_digest().encode())
    for path in sorted(PACKAGE.glob("*/**/*.py")):
        if "_data" not in path.relative_to(PACKAGE).parts:  # only a wheel has that folder
            digest.update(path.read_text("utf-8").encode())
    versions = library_versions()
    libraries = ", ".join(f"{name} {versions[name]}" for name in ("numpy", "scikit-learn"))
    return f"svm-harness {versions['svm-harness']} (code {digest.hexdigest()[:8]}, {libraries})"


@dataclass(frozen=True)
class WithSameCode:
    """Unpickles as its Tuner, but only where the user's own modules are as they are here."""

    tuner: "Tuner"

    def __reduce__(self) -> tuple[Any, ...]:
        from harness.evaluation.fingerprint import named_code

        return _checked, (self.tuner, named_code(self.tuner.learner))


def _checked(tuner: "Tuner", expected: list[object]) -> "Tuner":
    from harness.evaluation.fingerprint import named_code

    if named_code(tuner.learner) != expected:
        raise PoolBroken(
            f"A worker has another version of your own code for learner={tuner.learner.name} or "
            "its kernel. Copy the module to all workers, and run the same command again."
        )
    return tuner
