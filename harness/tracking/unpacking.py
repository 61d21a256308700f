"""Copied into a saved model as `code/harness.py`, where it stands in for the package.

The package lies beside it as one archive, since a server receives a model file by file. It cannot
run from there, because Hydra and numba need real folders.
"""

import atexit
import importlib
import shutil
import sys
import tempfile
from pathlib import Path

if __name__ == "harness":
    folder = tempfile.mkdtemp(prefix="svm-harness-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    shutil.unpack_archive(Path(__file__).with_suffix(".zip"), folder)
    sys.path.insert(0, folder)
    # An import gives whatever has that name in sys.modules at its end.
    del sys.modules[__name__]
    importlib.import_module(__name__)
