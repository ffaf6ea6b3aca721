"""How every node's process begins. It imports no library itself, so that it can prepare for them."""

import gc
import os
import sys
from importlib import import_module

_PACKAGES = {
    "segmenter": "fieldbot_machine.nodes",
    "detector": "fieldbot_machine.nodes",
    **dict.fromkeys(("navigation", "pickup", "gate", "site", "line"), "fieldbot_machine.nodes"),
    **dict.fromkeys(("simulator", "player"), "fieldbot_tools.nodes"),
}


def main(name: str) -> None:
    """`name` is the node's and its executable's, such as `gate` or `film_detector`."""
    # Whatever the shell has set: a library's own threads would fight the other nodes for the cores.
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    *stage, kind = name.split("_")
    # What is imported stays for good. Searching it for garbage would slow the start, and later stall the node.
    gc.disable()
    module = import_module(f"{_PACKAGES[kind]}.{kind}")
    gc.freeze()
    gc.enable()
    module.main(*stage)


if __name__ == "__main__":
    main(sys.argv[1])
