from fieldbot_core.jobs import Job
from fieldbot_core.settings import Settings
from fieldbot_machine.ros.names import IMAGE
from fieldbot_tools.doctor.checks import check_inputs
from fieldbot_tools.doctor.observations import Observed


def test_a_silent_camera_is_pointed_to_other_cameras_and_not_to_fieldbots_own_pictures():
    observed = Observed(dict.fromkeys(("/road/mask", "/usb/image_raw", "/people/overlay"), IMAGE))
    assert next(check_inputs(observed, (Job.usual("road"),), Settings())).fix.endswith("one of /usb/image_raw")
