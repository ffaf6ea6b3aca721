"""What the two watching nodes share: events go to a topic, and to a journal with a snapshot."""

import json
from collections import deque
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from fieldbot_core.errors import InputError
from fieldbot_core.values import Floats
from fieldbot_machine.ros.images import node_converter, picture_from_message
from fieldbot_machine.ros.incoming import seconds
from fieldbot_machine.ros.node import NEWEST, StageNode
from fieldbot_machine.ros.topics import picture_topics
from fieldbot_watch.journal import Journal, snapshot

_KEPT_S, _MOST_KEPT = 1.5, 45


class EventOutlet:
    def __init__(self, node: StageNode, topic: str, folder: str, quota_mb: float) -> None:
        """Each namespace, and so each camera, has a folder of its own. A replay's is the folder that it was given."""
        self._node, self._outlet = node, node.outlet(topic)
        below = "" if node.own["dry_run"] else node.get_namespace().strip("/")
        self._journal = Journal(Path(folder).expanduser() / below / f"{topic.rpartition('/')[2]}.jsonl", quota_mb)
        node.health.values["log"] = self._journal.log.absolute()
        self._pictures: deque[Any] = deque(maxlen=_MOST_KEPT)
        for name, type_name in picture_topics("front", node.settings.front).items():
            node.listen(name, self._keep, NEWEST, type_name)

    def send(self, event: dict[str, Any], polygons: Iterable[Floats] = ()) -> None:
        """A full disk does not keep an event from the topic. It shows until an event has been written again."""
        faults = self._node.health.faults
        try:
            self._journal.write(event, self._snapshot(event, polygons))
            faults.pop("journal", None)
        except InputError as error:
            faults["journal"] = str(error)
        self._outlet.send({"data": json.dumps(event)})

    def _keep(self, message: Any) -> None:
        """Undecoded, since most are never needed."""
        self._pictures.append(message)
        while seconds(message.header.stamp) - seconds(self._pictures[0].header.stamp) > _KEPT_S:
            self._pictures.popleft()

    def _snapshot(self, event: dict[str, Any], polygons: Iterable[Floats]) -> Any:
        nearest = min(self._pictures, key=lambda each: abs(seconds(each.header.stamp) - event["stamp_s"]), default=None)
        try:
            return nearest and snapshot(picture_from_message(nearest, node_converter()).pixels, event, polygons)
        except InputError:
            return None
