import json
from types import SimpleNamespace

import pytest

from fieldbot_core.calibration import read_calibration
from fieldbot_core.errors import InputError
from fieldbot_core.rig import Rig
from fieldbot_machine.ros import incoming

from support import DATA, FRONT, FRONT_MOUNT, needs_data, settings

ROS = """image_width: 640
image_height: 480
camera_matrix: {rows: 3, cols: 3, data: [500, 0, 321, 0, 501, 239, 0, 0, 1]}
distortion_model: plumb_bob
distortion_coefficients: {rows: 1, cols: 5, data: [-0.1, 1e-2, 0, 0, 0]}
"""


@needs_data
@pytest.mark.parametrize("sample", ["ros_usb_cam", "opencv_webcam", "kalibr_stereo", "kalibr_fisheye"])
def test_real_files_give_their_values(sample):
    expected = json.loads((DATA / "formats" / "expected.json").read_text())[f"calib_{sample}"]
    for name, values in expected["cameras"].items():
        lens = read_calibration(f"{DATA}/formats/calib_{sample}/{expected['file']}" + f"#{name}" * (name != "camera"))
        assert [lens.fx, lens.fy, lens.cx, lens.cy, *lens.size] == [
            values[key] for key in ("fx", "fy", "cx", "cy", "width", "height")
        ]
        assert list(lens.distortion) == values["distortion"]
        assert (lens.model == "equidistant") == (values["distortion_model"] == "equidistant")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (ROS.replace("500", "0"), "focal length is zero"),
        (ROS.replace("image_width: 640\n", ""), "image_width"),
        (ROS.replace("plumb_bob", "fov"), "'fov' is not one of"),
        ("cam0: {}\ncam1: {}", "#cam0"),
        ("hello", "neither camera_matrix"),
    ],
)
def test_an_unusable_file_is_refused_with_the_cause(tmp_path, text, message):
    (tmp_path / "c.yaml").write_text(text)
    with pytest.raises(InputError, match=message):
        read_calibration(tmp_path / "c.yaml")


def camera_info(size, made_at, model="plumb_bob", distortion=(), binning=0, window=(0, 0, 0, 0)):
    matrix = [made_at[0], 0, made_at[0] / 2 + 3, 0, made_at[0], made_at[1] / 2 - 4, 0, 0, 1]
    roi = SimpleNamespace(**dict(zip(("x_offset", "y_offset", "width", "height"), window, strict=True)))
    fields = {"width": size[0], "height": size[1], "k": matrix, "d": distortion, "distortion_model": model}
    return SimpleNamespace(**fields, binning_x=binning, binning_y=binning, roi=roi)


@pytest.mark.parametrize(
    ("name", "model"),
    [("Inverse Brown Conrady", "plumb_bob"), ("Brown Conrady", "plumb_bob"), ("Kannala Brandt4", "equidistant")],
)
def test_realsenses_names_of_lens_models_are_known(name, model):
    lens = incoming.lens(camera_info((640, 480), (640, 480), name, (-0.05, 0.06, 0.001, 0.002, 0)))
    assert (lens.model, lens.distortion[:2]) == (model, (-0.05, 0.06))


@pytest.mark.parametrize(
    "sizes",
    [((640, 480), (1280, 960)), ((1280, 720), (1920, 1080)), ((640, 360), (640, 480)), ((848, 480), (640, 480))],
)
def test_numbers_of_another_size_than_the_stated_one_are_refused(tmp_path, sizes):
    for stated, made_at in (sizes, sizes[::-1]):
        info = camera_info(stated, made_at)
        assert f"it states {stated[0]}x{stated[1]}, but" in str(incoming.lens(info))
        (tmp_path / "c.yaml").write_text(f"{{width: {stated[0]}, height: {stated[1]}, K: {info.k}, D: [0]}}")
        with pytest.raises(InputError, match="calibrate at the size that the camera sends"):
            read_calibration(tmp_path / "c.yaml")


def test_a_binned_window_in_a_corner_of_the_sensor_is_no_such_mismatch():
    lens = incoming.lens(camera_info((1280, 960), (1280, 960), binning=2, window=(640, 480, 640, 480)))
    assert (lens.size, lens.fx, lens.cx) == ((320, 240), 640, 1.25)


def test_a_calibration_for_another_size_is_refused(tmp_path):
    (tmp_path / "c.yaml").write_text(ROS)
    rig = Rig("front", settings(FRONT_MOUNT | {"front.calibration": str(tmp_path / "c.yaml")}).front)
    rig.reported_lens = FRONT.lens
    assert rig.camera((640, 480)).lens.distortion[1] == 0.01
    with pytest.raises(InputError, match="is for 640x480, but the front pictures are 1280x960"):
        rig.camera((1280, 960))


@pytest.mark.parametrize(
    ("changes", "message"), [(FRONT_MOUNT, "no calibration"), ({"front.hfov_deg": 60}, "mount is unknown")]
)
def test_neither_lens_nor_mount_is_ever_guessed(changes, message):
    with pytest.raises(InputError, match=message):
        Rig("front", settings(changes).front).camera((640, 480))
