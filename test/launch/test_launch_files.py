"""Runs each launch_testing file with `launch_test`. The package must be built with colcon and sourced."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support import needs_ros


@pytest.mark.parametrize("file", sorted(Path(__file__).parent.glob("*_launch.py")), ids=lambda file: file.stem)
def test_the_launch_file(file, tmp_path):
    needs_ros("launch_testing")
    # A packaged `launch_test` would take the system's Python, and the tests need Fieldbot's libraries.
    command = [sys.executable, shutil.which("launch_test"), file]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=400)
    assert result.returncode == 0, result.stdout + result.stderr
