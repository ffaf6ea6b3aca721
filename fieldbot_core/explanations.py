"""The sentence that people read for each cause. No code may parse these."""

from typing import Any

from fieldbot_core.causes import Cause, Reason

_SENTENCES = {
    Cause.NOT_ENGAGED: "not engaged",
    Cause.SHUTDOWN: "shutting down",
    Cause.OVERRIDE: "the operator has taken over",
    Cause.EMERGENCY_STOP: "the emergency stop is pressed",
    Cause.CAB_STOP: "stop was pressed on the cab page",
    Cause.CAB_LOST: "the cab page that engaged has not been heard for {limit_s:g} s",
    Cause.OBSTACLE: "{article} {label} is in the {zone} zone",
    Cause.SHORT_VIEW: "no camera sees far enough ahead for more speed; tilt the front camera up",
    Cause.NO_VIEW: "no camera sees the ground ahead of the machine; check front.mount and vehicle.front_m",
    Cause.NO_REAR_VIEW: "the machine reverses only under a rear camera with the job `people`",
    Cause.UNSEEN_GROUND: "no people camera has seen the ground in the machine's way, on its {side}",
    Cause.LANE_LOST: "no lane in view",
    Cause.NOT_LINED_UP: "the machine is not lined up; bring it within {heading_deg:g}° of the rows' direction",
    Cause.ROW_END: "the row ends",
    Cause.ROAD_UNSURE: "it is not sure which road is the pass's; bring it into that road and engage",
    Cause.WRONG_ROAD: "this road is on no pass; move {roads} to the {side}",
    Cause.NO_TURN: "no turn fits the headland; drive to the next pass and engage",
    Cause.OFF_THE_PATH: "the machine is off its path; drive to the pass and engage",
    Cause.FIELD_DONE: "the last pass is done",
    Cause.BUSY: "the computer cannot keep up; close other programs",
    Cause.DENSE_FILM: "the tool needs more time for the film ahead",
    Cause.BOUNDARY: "the field's boundary is in the way",
    Cause.OUTSIDE_FIELD: "the machine is outside field.boundary; drive it into the field",
    Cause.POSITION_UNSURE: "the place or heading is too unsure this near the boundary; drive on by hand, or await RTK",
    Cause.NO_POSITION: "field.boundary needs a position from GNSS, and there is none; check gnss.topic",
    Cause.NO_INPUT: "nothing from {source} yet",
    Cause.SILENT: "{source} is stale: nothing new for {limit_s:g} s; check {suspects}",
    Cause.STALE: "{source} is stale: its newest stamp is over {limit_s:g} s old",
    Cause.LOW_RATE: "{source} is too slow: under {limit_hz:g} Hz",
    Cause.BAD_INPUT: "{source}: {error}",
    Cause.NO_ODOMETRY: "no odometry at the time of the {source} camera's picture",
    Cause.ODOMETRY_JUMPED: "odometry jumped",
    Cause.STAMPS_ZERO: "{source} has stamps that are zero",
    Cause.STAMPS_AHEAD: "{source} has stamps from the future; check the clocks and use_sim_time",
    Cause.STAMPS_OTHER_CLOCK: "{source} has stamps from another clock; check use_sim_time",
    Cause.STAMPS_JUMPED: "the {source} camera has stamps that jumped back",
    Cause.CLOCK_JUMPED: "the clock jumped back",
    Cause.CLOCK_STILL: "the clock stands still; check /clock and use_sim_time",
    Cause.CAMERA_BLACK: "the {source} camera is black",
    Cause.CAMERA_BLINDED: "the {source} camera is blinded",
    Cause.CAMERA_COVERED: "the {source} camera shows nothing; is it covered?",
    Cause.CAMERA_FROZEN: "the {source} camera is frozen on one picture",
    Cause.CAMERA_RESIZED: "the {source} camera changed its size from {old[0]}x{old[1]} to {new[0]}x{new[1]}",
    Cause.CAMERA_DIRTY: "the {source} camera is blind at the {part} of its picture; clean its lens",
    Cause.CAMERA_GLARE: "glare blinds the {source} camera; shade its lens",
    Cause.CAMERA_DUST: "the {source} camera's picture is pale; wait for the dust to settle, or clean its lens",
    Cause.CAMERA_SUSPECT: "a camera seems to be dirty or badly set; the machine drives slowly until it is sure",
    Cause.CAMERA_MIRRORED: "the {source} camera's picture turns against the odometry; is it mirrored?",
    Cause.CAMERA_MOVED: "the {source} camera's {axis} is {degrees}° off its setting; has it been knocked?",
    Cause.GROUND_MOTION: "the ground in the {source} camera's picture does not move as odometry says; "
    "check whether the camera is upside down, and check its mount and the odometry",
    Cause.GROUND_SPEED: "the ground in the {source} camera's picture moves {share} times as fast as odometry says; "
    "check the camera's height, and whether the wheels spin",
    Cause.NO_GROUND: "by its mount, the {source} camera sees no ground near the machine",
    Cause.LINK_LOST: "no answer from the {device} at {address}; check its power and its cable",
    Cause.LINK_SLOW: "the valves get their commands too late; run the doctor, and set relays.delay_s",
    Cause.STEERING_OFF: "the steering board does not take the wheel; turn its steer switch on",
    Cause.STEERING_STUCK: "the wheels are over {limit_deg:g}° off their command; check the steering and its sensor",
    Cause.NO_SPEED: "the steering board sends no fresh position and speed; check its antenna and the view of the sky",
    Cause.TOO_FAST: "the machine is driven faster than {limit_m_s:g} m/s; slow down, or raise the working speed",
    Cause.WRONG_DIRECTION: "the machine rolls against the direction in which it is steered",
    Cause.SETUP: "{error}",
    Cause.VEHICLE_UNKNOWN: "the stop zone needs the machine's own measurements; set {settings}",
    Cause.TOOL_COMMAND: "{source} sent a {command} command outside the tool's limits ({limit})",
    Cause.STORAGE: "{error}",
}
_SUSPECTS = {"cameras": "the {} camera", "nodes": "the node {}", "topics": "the topic {}"}


class _Words(dict[str, Any]):
    def __missing__(self, name: str) -> str:
        if name == "article":
            return "an" if self["label"][0] in "aeiou" else "a"
        if name == "suspects":
            return ", ".join(form.format(each) for kind, form in _SUSPECTS.items() for each in self.get(kind, ()))
        raise KeyError(name)


def explain(reason: Reason) -> str:
    words = _Words(reason.details, source=reason.source)
    if "settings" in words:
        words["settings"] = ", ".join(words["settings"])
    return _SENTENCES[reason.cause].format_map(words)


def described(reason: Reason) -> dict[str, Any]:
    """For JSON: the code with its details, and the sentence as `reason`."""
    return {"cause": reason.cause.value, "source": reason.source, "details": dict(reason.details)} | {
        "reason": explain(reason)
    }
