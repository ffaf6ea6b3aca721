import json
import subprocess
import sys

from fieldbot_core.lens import Lens

from support import FRONT_MOUNT, PATIENT, as_options, field_picture


def test_the_doctor_finds_what_is_wrong_with_a_live_graph(start):
    bed = start("tractor", FRONT_MOUNT | {"people.enabled": False})
    bed.cameras["front"] = field_picture(), Lens.from_field_of_view((640, 480), 70)
    bed.outlet("cmd_vel")
    bed.listen("pick/valves")
    bed.says("navigation", "640x480")
    options = as_options(
        FRONT_MOUNT | PATIENT | {"people.enabled": False, "road.backend": "cuda", "frames.odom": "map"}
    )
    command = [sys.executable, "-m", "fieldbot_tools", "doctor", "--json", "--namespace", bed.node.get_namespace()]
    with subprocess.Popen([*command, *options], stdout=subprocess.PIPE) as doctor:
        bed.until(lambda: doctor.poll() is not None)
        findings = [finding for finding in json.load(doctor.stdout) if finding["level"] != "ok"]
    assert doctor.returncode == 1
    assert all(finding["fix"] for finding in findings)
    text = json.dumps(findings)
    for words in (
        "is for 640x480",
        "testbed publishes on it too",
        "nothing listens",
        "not cuda",
        "frames.odom is 'map'",
    ):
        assert words in text
