"""What passes between the cab and the stages."""

from fieldbot_core.jobs import Job
from fieldbot_machine.graph import Topic
from fieldbot_machine.values import Annotated

CAB = "cab"

ENGAGE = Topic("cab/engage", bool)
"""A service like `engage`. The machine then goes on only while heartbeats come."""
HEARTBEAT = Topic("cab/heartbeat", bool)
FIELD_CHOICE = Topic("cab/field", str)
"""It takes the place of `field.name` until the next start."""


def preview(job: Job) -> Topic:
    return Topic(f"{job.name}/preview", Annotated)
