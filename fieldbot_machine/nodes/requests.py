"""How a source tells the gate what it wants: `<source>/drive` to go on, `<source>/halt` with a reason to stop."""

from fieldbot_core.values import Drive, Halt
from fieldbot_machine.ros import outgoing
from fieldbot_machine.ros.node import StageNode


class RequestOutlet:
    def __init__(self, node: StageNode, source: str, repeats: bool = False) -> None:
        """`repeats` is for the simulator, which waits for each request."""
        self._node, self._repeats = node, repeats
        self._last: Drive | Halt | None = None
        self._drive, self._halt = node.outlet(f"{source}/drive"), node.outlet(f"{source}/halt")

    def send(self, request: Drive | Halt) -> None:
        """A halt is repeated, for a gate that starts later. The same drive again would tell the gate nothing."""
        last, self._last = self._last, request
        self._node.health.warning = request.reason if isinstance(request, Halt) else None
        if isinstance(request, Halt):
            self._halt.send({"data": request.reason})
        elif request != last or self._repeats:
            self._drive.send(outgoing.drive(request, self._node.settings.frames.base))
