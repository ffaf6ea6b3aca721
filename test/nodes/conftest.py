from contextlib import ExitStack

import pytest

from fieldbot_tools.nodes.testbed import running

from support import PATIENT, settings


@pytest.fixture
def start(tmp_path):
    """Starts a profile's real nodes as processes, and gives the testbed that plays their sensors."""
    folders = dict.fromkeys(("pickup.map_folder", "site.folder", "line.folder"), str(tmp_path))
    with ExitStack() as stack:
        yield lambda profile, changes: stack.enter_context(running(profile, settings(folders | PATIENT | changes)))
