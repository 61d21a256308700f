"""Names the code that a process runs, so that two machines can tell whether they agree."""

import hashlib

from harness.locations import PACKAGE


def release() -> str:
    """The package's version, with a digest of its source and of the computing libraries."""
    from harness.evaluation.cell import code_digest, library_versions

    digest = hashlib.sha256(code_digest().encode())
    for path in sorted(PACKAGE.glob("*/*.py")):
        digest.update(path.read_text("utf-8").encode())
    versions = library_versions()
    libraries = ", ".join(f"{name} {versions[name]}" for name in ("numpy", "scikit-learn"))
    return f"svm-harness {versions['svm-harness']} (code {digest.hexdigest()[:8]}, {libraries})"
