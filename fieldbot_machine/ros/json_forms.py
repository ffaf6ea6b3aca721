"""Values for which ROS has no message type. They travel as JSON in a String."""

import json
from typing import Any

import numpy as np

from fieldbot_core.causes import Cause, Reason
from fieldbot_core.explanations import described
from fieldbot_core.values import Drive, Lane
from fieldbot_core.view import Correction, Slip, View
from fieldbot_machine.ros.outgoing import Fields
from fieldbot_nav.lanes.navigator import Guidance
from fieldbot_nav.safety.gate import State, Status


def text(tree: object) -> Fields:
    return {"data": json.dumps(tree, default=lambda value: value.tolist())}


def reason(tree: Any) -> Reason:
    return Reason(Cause(tree["cause"]), tree["source"], tree["details"])


def status_tree(status: Status) -> dict[str, Any]:
    why = described(status.reason) if status.reason else {"cause": None, "source": "", "details": {}, "reason": ""}
    refusal = described(status.refusal) if status.refusal else None
    return {"state": status.state.value} | why | {"refusal": refusal, "occupied": status.occupied}


def status(tree: Any) -> Status:
    refusal = tree["refusal"] and reason(tree["refusal"])
    return Status(State(tree["state"]), reason(tree) if tree["cause"] else None, refusal, tree["occupied"])


def guidance(tree: Any) -> Guidance:
    lane, request = tree["lane"], tree["request"]
    return Guidance(
        tree["stamp_s"],
        lane and Lane(**lane | {"covariance": np.array(lane["covariance"])}),
        tree["measured"],
        reason(request) if "cause" in request else Drive(**request),
    )


def view(tree: Any) -> View:
    return View(**tree | {"correction": Correction(**tree["correction"]), "slip": Slip(**tree["slip"])})
