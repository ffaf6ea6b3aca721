import os
from pathlib import Path

import pytest

from fieldbot_core.config import as_parameters, load_settings, save_settings
from fieldbot_core.errors import InputError
from fieldbot_core.schema import fields, parse_assignments
from fieldbot_core.settings import Settings
from fieldbot_machine.plans import plan_profile
from fieldbot_machine.ros.dds import localhost_only, profile_environment, profile_problem, sized_profile
from fieldbot_machine.ros.names import ros_name
from fieldbot_tools.rehearsal_plans import plan_simulation

from support import FRONT_MOUNT, ROOT, settings

FURTHER = {"cameras.rear.job": "people", "cameras.rear.topic": "/back/image", "topics.road/offset": "/lane"}


def from_text(tmp_path, text, overrides=None):
    (tmp_path / "c.yaml").write_bytes(text.encode())
    return load_settings(tmp_path / "c.yaml", overrides)


@pytest.mark.parametrize(
    "text",
    [
        "lane:\n  row_spacing_m: 1\n",
        "lane.row_spacing_m: 1.0\n",
        "\ufefflane:\r\n  row_spacing_m: 1e0\r\ngate:\r\n",
        "/**:\n  ros__parameters:\n    lane: {row_spacing_m: 1}\n",
    ],
)
def test_a_setting_reads_the_same_however_it_is_written(tmp_path, text):
    assert from_text(tmp_path, text) == load_settings(None, parse_assignments(["lane.row_spacing_m=1"]))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("lane: {row_spacing: 1}", "did you mean lane.row_spacing_m"),
        ("steerin: {speed_m_s: 1}", "did you mean steering.speed_m_s"),
        ("lane: {row_spacing_m: 76}", "lane.row_spacing_m is 76"),
        ("lane:\n  row_spacing_m: 0,76", "lane.row_spacing_m is '0,76'"),
        ("steering: {speed_m_s: .nan}", "finite"),
        ("front: {mount: {height_m: 1}}", "front.mount.pitch_deg is missing"),
        ("gate: {rate_hz: 10}\ngate: {stamped: false}", "duplicate key"),
        ("- 1", "name: value"),
        ("cameras: {rear: {topic: /rear}}", "cameras.rear.job is missing"),
        ("cameras: {rear: {job: people, hfov: 70}}", "did you mean cameras.rear.hfov_deg"),
        ("cameras: {front: {job: people}}", "call the camera something else"),
        ("steering: {nudge_m: 0.3}", "beyond gate.max_nudge_m"),
        ("a: &a [*a]", "aliases"),
        ("a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} {{a: *a{n}, b: *a{n}}}\n" for n in range(40)), "aliases"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        from_text(tmp_path, text)


def test_an_override_changes_one_value_of_a_section(tmp_path):
    mount = from_text(
        tmp_path, "front: {mount: {height_m: 1, pitch_deg: 20}}", {"front.mount.pitch_deg": "25"}
    ).front.mount
    assert (mount.height_m, mount.pitch_deg) == (1, 25)


def test_paths_count_from_the_config_file(tmp_path):
    loaded = from_text(tmp_path, "front: {calibration: camera.yaml}\nroad: {model: road}")
    assert (loaded.front.calibration, loaded.road.model) == (str(tmp_path / "camera.yaml"), "road")


def test_saved_settings_and_ros_parameters_load_back_the_same(tmp_path):
    original = settings(FRONT_MOUNT | {"gate.stamped": False, "pickup.map_folder": "/maps/田 1"} | FURTHER)
    save_settings(original, tmp_path / "c.yaml")
    assert load_settings(tmp_path / "c.yaml") == original == settings(as_parameters(original))


@pytest.mark.parametrize(
    "file", sorted([*ROOT.glob("config/*.yaml"), *ROOT.glob("docs/drives/[!d]*.yaml")]), ids=os.path.basename
)
def test_the_shipped_configs_load(file):
    assert load_settings(file) != Settings()


def test_the_reference_lists_every_setting_as_the_schema_has_it(fieldbot):
    table = fieldbot("settings")
    assert table in (ROOT / "docs" / "settings.md").read_text(encoding="utf-8")
    assert all(field.description for _, field in fields(Settings))


def test_the_dds_profile_yields_to_the_users_and_keeps_their_confinement():
    assert profile_environment({"FASTRTPS_DEFAULT_PROFILES_FILE": "mine.xml"}) == {}
    assert profile_environment({})["FASTRTPS_DEFAULT_PROFILES_FILE"].endswith("fastdds.xml")
    assert profile_environment({"ROS_LOCALHOST_ONLY": "1"})["FASTRTPS_DEFAULT_PROFILES_FILE"].endswith("localhost.xml")


def test_aliases_that_users_write_are_read(tmp_path):
    loaded = from_text(tmp_path, "front: {mount: &own {height_m: 1, pitch_deg: 20}}\ndown: {mount: {<<: *own, x_m: 2}}")
    assert (loaded.down.mount.height_m, loaded.down.mount.x_m) == (1, 2)


def test_a_further_cameras_calibration_counts_from_the_config_file(tmp_path):
    loaded = from_text(tmp_path, "cameras: {rear: {job: people, calibration: rear.yaml}}")
    assert loaded.camera("rear").calibration == str(tmp_path / "rear.yaml")


def test_topics_take_their_names_from_the_settings():
    chosen = settings(FURTHER | {"topics.front/image_raw": "/usb/image", "topics.odom": "/base/odometry"})
    usual = ("rear/camera_info", "front/image_raw/compressed", "front/camera_info", "odom", "road/offset", "cmd_vel")
    renamed = ["/back/camera_info", "/usb/image/compressed", "/usb/camera_info", "/base/odometry", "/lane", "cmd_vel"]
    assert [ros_name(name, chosen) for name in usual] == renamed


def test_a_topic_that_no_profile_has_cannot_be_renamed():
    with pytest.raises(InputError, match=r"did you mean topics\.cmd_vel"):
        plan_profile("tractor", settings({"topics.cmdvel": "base"}))


def test_a_simulation_takes_no_renamed_topic_which_might_lead_out_of_its_namespace(tmp_path):
    plan = plan_simulation(settings({"topics.cmd_vel": "/tractor/cmd_vel", "gnss.topic": "/fix"}), "", tmp_path)
    assert not [value for value in plan.nodes["gate"].parameters.values() if value in ("/tractor/cmd_vel", "/fix")]


@pytest.mark.parametrize(("distro", "is_read"), [("humble", False), ("jazzy", False), ("kilted", True)])
def test_the_newer_dds_variable_is_trusted_only_where_fast_dds_reads_it(distro, is_read):
    file = profile_environment({})["FASTRTPS_DEFAULT_PROFILES_FILE"]
    shell = {"ROS_DISTRO": distro, "FASTDDS_DEFAULT_PROFILES_FILE": file}
    assert (profile_problem(shell) is None) == is_read
    assert profile_environment(shell) == ({} if is_read else {"FASTRTPS_DEFAULT_PROFILES_FILE": file})


def test_on_humble_a_simulation_is_confined_by_the_variable_that_humble_reads():
    assert localhost_only({"ROS_DISTRO": "humble", "ROS_LOCALHOST_ONLY": "0"})["ROS_LOCALHOST_ONLY"] == "1"


@pytest.mark.parametrize("reach", ["SUBNET", "LOCALHOST"])
def test_the_gate_has_no_shared_memory_when_the_shell_names_a_copy_of_the_shipped_profile(tmp_path, reach):
    variable = "FASTRTPS_DEFAULT_PROFILES_FILE"
    shipped = Path(profile_environment({})[variable]).read_text()
    (tmp_path / "fastdds.xml").write_text(shipped)
    (tmp_path / "edited.xml").write_text(shipped + "<!-- mine -->")
    for name, is_own in (("fastdds.xml", True), ("edited.xml", False)):
        environment = {variable: str(tmp_path / name), "ROS_AUTOMATIC_DISCOVERY_RANGE": reach}
        environment |= profile_environment(environment)
        with sized_profile(environment, 0):
            text = Path(environment[variable]).read_text()
        assert ("fieldbot_shm" not in text.partition("<userTransports>")[2]) == is_own
        assert ("127.0.0.1" in text) == (is_own and reach == "LOCALHOST")
