"""Calibration on simulated recordings, whose truth is known."""

from dataclasses import replace
from functools import cache

import cv2
import numpy as np
import pytest

from fieldbot_core.calibration import read_calibration, write_calibration
from fieldbot_core.camera import Camera, mount_matrix
from fieldbot_core.config import load_settings
from fieldbot_core.lens import Lens
from fieldbot_core.pictures import write_picture
from fieldbot_core.poses import Pose
from fieldbot_core.settings import Mount
from fieldbot_core.values import Drive
from fieldbot_machine.ros import outgoing
from fieldbot_sim.flaws import Flaws
from fieldbot_sim.renderer import Renderer
from fieldbot_sim.scenarios import field_of
from fieldbot_sim.vehicle import Vehicle
from fieldbot_tools.calibration.board import charuco
from fieldbot_tools.calibration.guessed_lens import same_rows
from fieldbot_tools.cli import calibrate
from fieldbot_tools.recordings.bag_writer import BagWriter
from fieldbot_tools.reports.ownership import LIST_FILE

from support import DATA, as_options, field_picture, needs_data, settings

LENS = Lens(800, 600, 560, 565, 410, 290, (-0.2, 0.06, 0.001, -0.002, 0))
FISHEYE = Lens(800, 600, 330, 332, 395, 305, (0.05, -0.01, 0, 0), "equidistant")
CHESSBOARD = np.kron(np.indices((5, 7)).sum(axis=0) % 2, np.full((80, 80), 255)).astype(np.uint8)
FRONT = Mount(x_m=1.8, y_m=0.1, height_m=1.63, pitch_deg=26.4, yaw_deg=-2.2, roll_deg=1.3)
FIRST_FILES = ("camera.yaml", "grid.jpg")
DOWN = Mount(x_m=0.9, y_m=-0.05, height_m=0.97, pitch_deg=84, yaw_deg=3, roll_deg=2)


@cache
def rays(lens):
    """Through a grid twice as fine as the pixels."""
    return lens.rays(np.stack(np.meshgrid(np.arange(2 * lens.width), np.arange(2 * lens.height)), axis=-1) / 2 - 0.25)


def board_picture(lens, turn, shift, pattern=None):
    """The board, in squares from its middle, is at `turn @ point + shift` in the optical frame."""
    pattern = charuco().generateImage((560, 400)) if pattern is None else pattern
    plane = rays(lens) @ np.linalg.inv(np.column_stack([turn[:, :2], shift])).T
    place = np.nan_to_num(plane[..., :2] / np.where(plane[..., 2:] > 0, plane[..., 2:], np.nan), nan=99) * 80 + (
        279.5,
        199.5,
    )
    fine = cv2.remap(pattern, place.clip(-99, 999).astype(np.float32), None, cv2.INTER_LINEAR, borderValue=255)
    picture = cv2.GaussianBlur(cv2.resize(fine, lens.size, interpolation=cv2.INTER_AREA), (0, 0), 0.6)
    return (picture * 0.8 + np.random.default_rng(0).normal(25, 2, picture.shape)).astype(np.uint8)


def waved_board(folder, lens, pattern=None, tilt=0.5):
    rng = np.random.default_rng(1)
    for index, (x, y) in enumerate([(x, y) for x in (0.22, 0.36, 0.5, 0.64, 0.78) for y in (0.24, 0.4, 0.6, 0.76)]):
        shift = lens.rays(np.array([x, y]) * lens.size) * lens.fx / 42
        turn = cv2.Rodrigues(rng.uniform(-tilt, tilt, 3) * (1, 1, 0.3))[0]
        write_picture(folder / f"{index}.png", board_picture(lens, turn, shift, pattern))
    return folder


def drive(path, mount, seconds, command, delay_s=0.0):
    """With the simulator's shake, blur, slip and drift."""
    chosen, lens = (
        settings({"sim.scenario": "seedlings"}),
        replace(Lens.from_field_of_view((384, 288), 70), distortion=(-0.1,)),
    )
    camera = Camera(lens, mount_matrix(mount))
    renderer, flaws = Renderer(camera, *field_of(chosen), 0), Flaws(camera, chosen.sim)
    vehicle, bag = Vehicle(Pose(100, 0, 1.55), chosen), BagWriter(path)
    for step in range(round(seconds * 50)):
        vehicle.step(command(step / 50), 0.02)
        pose = vehicle.pose
        bag.write("odom", pose.stamp_s, outgoing.odometry(vehicle.odometry, "odom", "base_link"))
        if step % 5 == 0:
            header = outgoing.header(pose.stamp_s + delay_s, "eye")
            bag.write("eye/camera_info", pose.stamp_s, outgoing.camera_info(header, lens))
            bag.write("eye/image_raw", pose.stamp_s, outgoing.image(header, flaws(renderer.render(pose), pose)))
    bag.close()
    return path


def figures_of(printed):
    return dict(line.split(maxsplit=1) for line in printed.splitlines())


def assert_recovered(found, truth, names=("pitch_deg", "yaw_deg", "roll_deg")):
    print({name: round(value - getattr(truth, name), 4) for name, value in found})
    assert found.height_m == pytest.approx(truth.height_m, abs=0.01)
    assert [getattr(found, name) for name in names] == pytest.approx([getattr(truth, name) for name in names], abs=0.3)


@pytest.mark.parametrize(
    ("lens", "pattern", "options"),
    [(LENS, None, []), (LENS, CHESSBOARD, ["--chessboard", "6x4"]), (FISHEYE, None, ["--fisheye"])],
)
def test_the_lens_is_recovered(fieldbot, tmp_path, lens, pattern, options):
    fieldbot("calibrate", "lens", waved_board(tmp_path / "in", lens, pattern), "--out", tmp_path / "out", *options)
    found = read_calibration(load_settings(tmp_path / "out/machine.yaml").front.calibration)
    pixels = np.array([[100, 100], [400, 300], [700, 500]])
    assert np.degrees(np.linalg.norm(found.rays(pixels) - lens.rays(pixels), axis=1)).max() < 0.3


def test_a_board_that_is_never_tilted_is_refused(fieldbot, tmp_path):
    views = waved_board(tmp_path / "in", LENS, tilt=0)
    assert "do not fix the focal length" in fieldbot("calibrate", "lens", views, "--out", tmp_path / "out", status=2)


@pytest.mark.parametrize(
    ("camera", "mount", "square_m", "x_m"), [("front", FRONT, 0.14, 3.6), ("down", DOWN, 0.049, 1.0)]
)
def test_the_mount_is_recovered_from_one_picture_of_the_board(fieldbot, tmp_path, camera, mount, square_m, x_m):
    lens = replace(Lens.from_field_of_view((1280, 960), 70), distortion=(-0.1, 0.02, 0, 0, 0))
    eye = Camera(lens, mount_matrix(mount))
    turn = eye.base_from_optical[:3, :3].T @ [[0, -1, 0], [-1, 0, 0], [0, 0, -1]]
    write_picture(tmp_path / "board.png", board_picture(lens, turn, eye.to_optical(np.array([x_m, 0, 0])) / square_m))
    write_calibration(lens, tmp_path / "lens.yaml", camera)
    options = [
        "--camera",
        camera,
        "--square-m",
        square_m,
        "--board-x-m",
        x_m,
        "--set",
        f"{camera}.calibration={tmp_path}/lens.yaml",
    ]
    fieldbot("calibrate", "mount", tmp_path / "board.png", "--out", tmp_path / "out", *options)
    found = getattr(load_settings(tmp_path / "out/machine.yaml"), camera).mount
    turned = mount_matrix(found)[:3, :3].T @ eye.base_from_optical[:3, :3]
    assert np.degrees(np.linalg.norm(cv2.Rodrigues(turned)[0])) < 0.3
    assert (found.x_m, found.y_m) == pytest.approx((mount.x_m, mount.y_m), abs=0.01)
    assert_recovered(found, mount, ())
    assert (tmp_path / "out/grid.jpg").exists()


@pytest.fixture(scope="module")
def bag(tmp_path_factory):
    return drive(tmp_path_factory.mktemp("rows") / "bag", FRONT, 6, lambda _: Drive(0, 2))


@pytest.fixture(scope="module")
def mount_by_rows(bag):
    calibrate.rows(bag, bag.parent / "out")
    return load_settings(bag.parent / "out/machine.yaml").front.mount


def test_a_straight_drive_gives_the_angles_and_roughly_the_height(mount_by_rows):
    assert mount_by_rows.height_m == pytest.approx(FRONT.height_m, rel=0.02)
    assert_recovered(mount_by_rows.model_copy(update={"height_m": FRONT.height_m}), FRONT)


@pytest.mark.xfail(strict=True, reason="a missed target: the road model's masks put the height up to 2 % off")
def test_a_straight_drive_gives_the_height_within_a_centimetre(mount_by_rows):
    assert_recovered(mount_by_rows, FRONT)


@pytest.mark.parametrize("hfov_deg", [50, 90])
def test_the_error_from_rows_covers_what_a_guessed_lens_leaves_open(fieldbot, tmp_path, bag, hfov_deg):
    printed = fieldbot("calibrate", "rows", bag, "--out", tmp_path, "--set", f"front.hfov_deg={hfov_deg}")
    found = {name: float(value) for name, value in figures_of(printed).items() if name.endswith(("_m", "_deg"))}
    print(found)
    assert 5 < abs(found["pitch_deg"] - FRONT.pitch_deg) < found["angle_error_deg"] < 25
    assert abs(found["height_m"] - FRONT.height_m) < found["height_error_m"]
    assert "The lens is not calibrated" in printed


def test_another_focal_length_shows_the_same_rows_from_another_mount():
    lens, other = (Lens.from_field_of_view((640, 480), each) for each in (70, 50))
    pixels = Camera(lens, mount_matrix(FRONT)).to_pixels(np.array([[[x, y] for x in (4.0, 6, 9)] for y in (0, 0.76)]))
    rows = Camera(other, mount_matrix(same_rows(FRONT, lens, other))).to_ground(pixels)[..., 1]
    assert rows - rows[0, 0] == pytest.approx(np.array([[0] * 3, [0.76] * 3]), abs=1e-6)


def test_the_error_from_a_board_covers_what_a_guessed_lens_leaves_open(fieldbot, tmp_path):
    lens, turn = Lens.from_field_of_view((800, 600), 70), np.eye(3)
    write_picture(tmp_path / "board.png", board_picture(lens, turn, np.array([0, 0, 10.0])))
    options = ["--camera", "down", "--square-m", 0.05, "--board-x-m", 1, "--set", "down.hfov_deg=60"]
    found = figures_of(fieldbot("calibrate", "mount", tmp_path / "board.png", "--out", tmp_path / "out", *options))
    assert 0.08 < abs(float(found["height_m"]) - 0.5) < float(found["height_error_m"])


@pytest.fixture(scope="module")
def boards(tmp_path_factory):
    return [waved_board(tmp_path_factory.mktemp("boards"), lens) for lens in (LENS, replace(LENS, fx=570, fy=575))]


@pytest.mark.parametrize(("options", "has_list"), [([], True), (["--overwrite"], True), (["--overwrite"], False)])
def test_a_second_camera_keeps_the_first_ones_results(fieldbot, tmp_path, boards, options, has_list):
    out, rough = tmp_path / "cal", tmp_path / "rough.yaml"
    rough.write_text("front: {mount: {height_m: 9, pitch_deg: 9}}")
    turn = cv2.Rodrigues(np.array([-0.6, 0, 0]))[0]
    write_picture(tmp_path / "board.png", board_picture(LENS, turn, np.array([0, 0, 9.0])))
    mount = ["calibrate", "mount", tmp_path / "board.png", "--square-m", 0.05, "--board-x-m", 1, "--out", out]
    mount += ["--config", out / "machine.yaml", "--overwrite"]
    fieldbot("calibrate", "lens", boards[0], "--out", out, "--set", "front.topic=eye")
    fieldbot(*mount)
    first = load_settings(out / "machine.yaml").front, [(out / name).read_bytes() for name in FIRST_FILES]
    if not has_list:
        (out / LIST_FILE).unlink()
    down = ["calibrate", "lens", boards[1], "--camera", "down", "--config", rough, "--out", out]
    fieldbot(*down, *options)
    assert "--overwrite" in fieldbot(*down, status=2)
    fieldbot(*mount, "--camera", "down")
    both = load_settings(out / "machine.yaml")
    assert (both.front, [(out / name).read_bytes() for name in FIRST_FILES]) == first
    assert [read_calibration(each.calibration).fx for each in (both.front, both.down)] == pytest.approx(
        [560, 570], abs=3
    )
    assert (out / "grid-down.jpg").exists()


def test_a_users_own_settings_are_never_replaced(fieldbot, tmp_path, boards):
    (tmp_path / "machine.yaml").write_text("front: {hfov_deg: 70}")
    options = ["--config", tmp_path / "machine.yaml", "--out", tmp_path, "--overwrite"]
    assert "machine.yaml is yours" in fieldbot("calibrate", "lens", boards[0], *options, status=2)


def test_the_board_replaces_only_a_board(fieldbot, tmp_path):
    for paper, square_m in (("a4", 0.035), ("a3", 0.049)):
        assert f"{square_m} m" in fieldbot(
            "calibrate", "board", "--paper", paper, "--out", tmp_path / "a.pdf", "--overwrite"
        )
    (tmp_path / "a.pdf").write_text("mine")
    assert "in the way" in fieldbot("calibrate", "board", "--out", tmp_path / "a.pdf", "--overwrite", status=2)


def test_a_machine_that_stands_still_gives_no_delay(fieldbot, tmp_path):
    options = ["--out", tmp_path / "out", *as_options({f"front.mount.{name}": value for name, value in FRONT})]
    still = drive(tmp_path / "still", FRONT, 4, lambda _: Drive(0))
    assert "does not fix a delay" in fieldbot("calibrate", "delay", still, *options, status=2)


def test_bare_soil_gives_no_mount(fieldbot, tmp_path):
    for index in range(12):
        write_picture(tmp_path / f"in/{index}.png", field_picture(index / 10, "bare"))
    options = ["--out", tmp_path / "out", "--set", "front.hfov_deg=70"]
    assert "rows" in fieldbot("calibrate", "rows", tmp_path / "in", *options, status=2)


@pytest.mark.parametrize(("camera", "mount", "delay_s"), [("front", FRONT, 0.083), ("down", DOWN, -0.04)])
def test_the_delay_is_recovered(fieldbot, tmp_path, camera, mount, delay_s):
    bag = drive(
        tmp_path / "bag", mount, 9, lambda t: Drive(0, 1.5 * (0.5 < t % 4.5 < 3.3), 0.15 * np.sin(3 * t)), delay_s
    )
    options = as_options({f"{camera}.mount.{name}": value for name, value in mount})
    fieldbot("calibrate", "delay", bag, "--camera", camera, "--out", tmp_path / "out", *options)
    found_s = getattr(load_settings(tmp_path / "out/machine.yaml"), camera).delay_s
    print(found_s - delay_s)
    assert found_s == pytest.approx(delay_s, abs=0.01)


@needs_data
def test_the_rows_of_a_real_drive_come_out_parallel(fieldbot, tmp_path):
    printed = fieldbot(
        "calibrate", "rows", DATA / "rows/seq_caterra", "--out", tmp_path, "--set", "front.hfov_deg=69.4"
    )
    figures = figures_of(printed)
    print(printed)
    assert float(figures["parallel_share"]) >= 0.95
    assert abs(float(figures["spread_deg"])) < 0.5


def test_further_cameras_share_a_folder_too(fieldbot, tmp_path, boards):
    for name, board in zip(("rear", "roof"), boards, strict=False):
        fieldbot("calibrate", "lens", board, "--camera", name, "--set", f"cameras.{name}.job=people", "--out", tmp_path)
    cameras = load_settings(tmp_path / "machine.yaml").cameras
    focal_px = [read_calibration(cameras[name].calibration).fx for name in ("rear", "roof")]
    assert focal_px == pytest.approx([560, 570], abs=3)
