"""The doctor's findings on GNSS, tilt and the field's boundary."""

from collections.abc import Iterator

import numpy as np

from fieldbot_core.boundary import read_boundary
from fieldbot_core.errors import InputError
from fieldbot_core.jobs import Job, of_kind
from fieldbot_core.position import Origin, Tilt
from fieldbot_core.settings import Settings
from fieldbot_core.values import Fix
from fieldbot_machine.ros import incoming
from fieldbot_machine.ros.names import FIX, ros_name
from fieldbot_nav.position.antenna import is_measured
from fieldbot_nav.position.locator import WAIT_S, is_usable
from fieldbot_nav.safety.fence import SURE_M, clearance_m
from fieldbot_tools.doctor.observations import Finding, Observed


def check_position(observed: Observed, jobs: tuple[Job, ...], settings: Settings) -> Iterator[Finding]:
    """GNSS is optional, so its faults are errors only where its topic has been named or a boundary needs it."""
    topic, fenced = ros_name("fix", settings), bool(settings.field.boundary and of_kind(jobs, "road"))
    fixes = [fix for message, _ in observed.fixes if (fix := incoming.fix(message)) and is_usable(fix)]
    if fault := _fault(observed, fixes, topic):
        if observed.fixes or fenced or of_kind(jobs, "film"):
            yield Finding("error" if fenced or topic != "fix" else "warning", "gnss.topic", *fault)
    else:
        yield from _accuracy(observed, fixes, settings, fenced)
    if settings.field.boundary:
        yield _boundary(settings.field.boundary, fixes[-1] if fixes else None)


def _fault(observed: Observed, fixes: list[Fix], topic: str) -> tuple[str, str] | None:
    """What is wrong, and the way out."""
    if not observed.fixes:
        others = ", ".join(name for name, kind in observed.types.items() if kind == FIX)
        advice = f"set gnss.topic to the right one of {others}" if others else "start its driver, or do without GNSS"
        return f"no fix arrives on {topic}", advice
    if not fixes:
        return f"the messages on {topic} hold no position", "give the antenna a clear sky, and wait for a fix"
    stamps_s = [(incoming.seconds(message.header.stamp), arrived_s) for message, arrived_s in observed.fixes]
    age_s = float(np.median([arrived_s - (stamp_s or arrived_s) for stamp_s, arrived_s in stamps_s]))
    if abs(age_s) > WAIT_S:
        return f"the stamps on {topic} are {age_s:.1f} s off this clock", "stamp the fixes by odometry's clock"
    return None


def _accuracy(observed: Observed, fixes: list[Fix], settings: Settings, fenced: bool) -> Iterator[Finding]:
    accuracy_m, height_m = float(np.median([fix.accuracy_m for fix in fixes])), settings.gnss.height_m
    text = f"fixes arrive on {ros_name('fix', settings)}, good to {accuracy_m:.2f} m"
    if not observed.fixes[-1][0].position_covariance_type:
        advice = "use a driver that fills position_covariance"
        yield Finding("warning", "gnss.topic", f"{text} by their status, since they have no covariance", advice)
    elif fenced and accuracy_m > SURE_M:
        text += f"; the machine will keep at least {clearance_m(accuracy_m):.1f} m from the boundary"
        yield Finding("warning", "gnss.topic", text, "use RTK corrections to work nearer to it")
    else:
        yield Finding("ok", "gnss.topic", text)
    if accuracy_m <= SURE_M and height_m is None:
        yield Finding("warning", "gnss.height_m", "it is unset, so tilt takes most of RTK's accuracy", "measure it")
    elif accuracy_m <= SURE_M and height_m and not _has_tilt(observed, settings):
        text = f"neither {ros_name('imu/data', settings)} nor odometry gives the machine's tilt"
        advice = "publish an Imu with an orientation, and the transform from frames.base to its frame"
        yield Finding("warning", "gnss.height_m", text, advice)


def _has_tilt(observed: Observed, settings: Settings) -> bool:
    base, odometry = settings.frames.base, observed.streams.get("odom")
    tilts = [observed.imu and incoming.tilt(observed.imu, base, observed.base_from)]
    try:
        poses = [incoming.pose(message, base, observed.base_from) for message in (odometry.last if odometry else ())]
    except InputError:  # That has a finding of its own.
        poses = []
    tilts += [Tilt(pose.stamp_s, pose.roll_rad, pose.pitch_rad) for pose in poses]
    return any(tilt and is_measured(tilt) for tilt in tilts)


def _boundary(path: str, fix: Fix | None) -> Finding:
    import shapely

    try:
        boundary = read_boundary(path)
    except InputError as error:
        return Finding("error", "field.boundary", str(error), "mend the file, or name another")
    area = boundary.in_map(boundary.origin)
    text = f"{area.area / 1e4:.2f} ha, holes: {len(area.interiors)}"
    if fix and (away_m := boundary.in_map(Origin(fix.latitude_deg, fix.longitude_deg)).distance(shapely.Point(0, 0))):
        advice = "drive into the field before engaging; if the machine is there, check the file's CRS"
        return Finding("warning", "field.boundary", f"{text}; the antenna is {away_m:,.0f} m outside it", advice)
    return Finding("ok", "field.boundary", text)
