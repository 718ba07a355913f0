import os
import shutil

import pytest


def require(*names):
    """The path of the first of these programs that exists. Without one the test skips, or fails in CI."""
    for name in names:
        if path := shutil.which(name):
            return path
    return (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"{names[0]} is not installed")
