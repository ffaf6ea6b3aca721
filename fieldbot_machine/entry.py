"""How every node's process begins. It imports no library itself, so that it can prepare for them."""

import gc
import os
import signal
import sys
from importlib import import_module

from fieldbot_core.signals import END_SIGNALS

_AT_A_DESK = dict.fromkeys(("simulator", "player"), "fieldbot_tools.nodes.rehearsal")
_MODULES = _AT_A_DESK | {"cab": "fieldbot_machine.cab.main", "stages": "fieldbot_machine.ros.together"}
_CAB_NICENESS = 3


def main(executable: str) -> None:
    for number in END_SIGNALS:  # Until the node is up, there is nothing to put in order.
        signal.signal(number, lambda *_: os._exit(0))
    if executable == "cab":  # At the start, and under a flood of requests, it yields to the stages.
        os.nice(_CAB_NICENESS)
    # Whatever the shell has set: a library's own threads would fight the other nodes for the cores.
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    # What is imported stays for good. Searching it for garbage would slow the start, and later stall the node.
    gc.disable()
    module = import_module(_MODULES.get(executable, "fieldbot_machine.ros.host"))
    gc.freeze()
    gc.enable()
    module.main(executable)


if __name__ == "__main__":
    main(sys.argv[1])
