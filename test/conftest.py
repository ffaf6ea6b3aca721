import os
import sys

import hypothesis
import pytest

from fieldbot_machine.ros.dds import localhost_only
from fieldbot_tools.cli.main import main

os.environ.update(localhost_only(os.environ), ROS_DOMAIN_ID=str(60 + os.getpid() % 40))
hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
hypothesis.settings.load_profile("seeded")


@pytest.fixture
def fieldbot(monkeypatch, capsys):
    """Runs the command, checks its exit status, and returns what it printed."""

    def run(*words, status=0):
        monkeypatch.setattr(sys, "argv", ["fieldbot", *map(str, words)])
        with pytest.raises(SystemExit) as end:
            main()
        printed = capsys.readouterr()
        assert (end.value.code or 0) == status, printed.err
        return printed.err if status == 2 else printed.out

    return run
