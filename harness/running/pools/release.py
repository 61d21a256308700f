"""Whether another machine runs the same code, which a Result's fingerprint takes for granted."""

import hashlib
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from harness.locations import PACKAGE
from harness.running.pools.pool import PoolBroken

if TYPE_CHECKING:
    from harness.evaluation.tuning import Tuning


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
    """Unpickles as its Tuning, but only where the user's own modules are as they are here."""

    tuning: "Tuning"

    def __reduce__(self) -> tuple[Any, ...]:
        from harness.evaluation.fingerprint import named_code

        return _checked, (self.tuning, named_code(self.tuning.learner))


def _checked(tuning: "Tuning", expected: list[object]) -> "Tuning":
    from harness.evaluation.fingerprint import named_code

    if named_code(tuning.learner) != expected:
        raise PoolBroken(
            f"A worker has another version of your own code for learner={tuning.learner.name} or "
            "its kernel. Copy the module to all workers, and run the same command again."
        )
    return tuning
