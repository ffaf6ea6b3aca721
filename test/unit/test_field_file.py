"""The field's file, written by the pick-up stage from exact boxes."""

import json
import math
import shutil
import sqlite3
from contextlib import closing, suppress
from dataclasses import replace

import numpy as np
import pyogrio
import pytest

from fieldbot_core.causes import Cause, Reason
from fieldbot_core.errors import InputError
from fieldbot_core.jobs import Job
from fieldbot_core.poses import Pose
from fieldbot_core.position import Anchor, Origin
from fieldbot_core.progress import Phase, Progress
from fieldbot_core.values import PickTarget
from fieldbot_core.view import View
from fieldbot_machine.graph import Surroundings
from fieldbot_machine.stages.pickup import PickupStage
from fieldbot_machine.values import PictureSize
from fieldbot_nav.pickup.store import query
from fieldbot_nav.safety.gate import State, Status
from fieldbot_tools.bench.exact_drive import exact_boxes

from support import DOWN, DOWN_MOUNT, rows, settings

JOB, FIELD = Job.usual("film"), Origin(40, 86)
FILM = np.column_stack([np.arange(3, 9.5, 0.5), 0.3 * np.sin(np.arange(13))])
"""East and north of the field's origin."""


class Shift:
    """Odometry starts at zero, at `start` in the field. `map` has an origin of its own there."""

    def __init__(self, folder, start=None, accuracy_m=0.02, error_m=0.0, changes=None):
        own = {"field.name": "北 1", "pickup.map_folder": str(folder), "view.enabled": False, "down.hfov_deg": 68}
        self.stage = PickupStage([JOB], Surroundings(settings(DOWN_MOUNT | own | (changes or {}))))
        self.stage.add_size(JOB, PictureSize(DOWN.lens.size), 0)
        self.start, self.accuracy_m, self.error_m = start or Pose(1000), accuracy_m, error_m
        self.pose, self.film, self.file = Pose(self.start.stamp_s), FILM, folder / "field-北 1.sqlite"
        self.engaged = self.confirms = False

    def drive(self, distance_m, yaw_rate_rad_s=0.0):
        stage, start = self.stage, self.start
        self.pose = replace(self.pose, speed_m_s=math.copysign(2, distance_m), yaw_rate_rad_s=yaw_rate_rad_s)
        for step in range(round(abs(distance_m) / 0.08)):
            pose = self.pose = self.pose.after(0.04)
            now_s = pose.stamp_s
            with suppress(InputError):
                stage.add_pose(pose, now_s)
            if step % 4 == 0:
                if self.accuracy_m:
                    place = FIELD.to_globe(np.array([start.x_m, start.y_m + self.error_m])).tolist()[::-1]
                    turn = Pose(0, yaw_rad=start.yaw_rad)
                    stage.add_anchor(Anchor(now_s, turn, *place, self.accuracy_m, 0.002, pose.x_m, pose.y_m), now_s)
                stage.add_boxes(JOB, exact_boxes(start.to_base(self.film), 0.06, DOWN, pose), now_s)
            stage.add_engaged(self.engaged, now_s)
            for target in stage.tick(now_s):
                if isinstance(target, PickTarget) and self.confirms:
                    stage.add_feedback(True, target, now_s)
        return self

    def end(self):
        self.stage.close(0)
        return self.file


def back(folder, day=1, **how):
    return Shift(folder, Pose(1000 + 86_400 * day, 14, 0.05, math.pi), **how)


def visits(file):
    return [row[0] for row in query(file, "SELECT visits FROM scraps")]


@pytest.fixture
def report(fieldbot):
    return lambda *words: json.loads(fieldbot("report", *words, "--json"))


@pytest.mark.parametrize("accuracy_m", [None, 0.02, 1.5])
def test_reversing_over_13_scraps_makes_13(tmp_path, accuracy_m):
    assert visits(Shift(tmp_path, accuracy_m=accuracy_m).drive(18).drive(-18).end()) == [2] * 13


@pytest.mark.parametrize(("accuracy_m", "error_m"), [(0.02, 0.09), (0.15, 0.06)])
def test_another_days_pass_finds_the_same_scraps_and_tells_a_new_neighbour_apart(tmp_path, accuracy_m, error_m):
    first = [row[0] for row in query(Shift(tmp_path).drive(12).end(), "SELECT id FROM scraps")]
    second = back(tmp_path, accuracy_m=accuracy_m, error_m=error_m)
    second.film = np.vstack([FILM, FILM[4] + (0.11, 0)])
    file = second.drive(14).end()
    assert [row[0] for row in query(file, "SELECT id FROM scraps WHERE visits = 2 ORDER BY id")] == first
    assert len(visits(file)) == 14


def test_shifts_without_a_common_frame_are_never_mixed(tmp_path):
    for _ in range(2):
        file = Shift(tmp_path, accuracy_m=None).drive(12).end()
    assert visits(file) == [1] * 26


@pytest.mark.parametrize("per_m", [2, 8])
@pytest.mark.parametrize("same", [True, False])
def test_with_a_steady_error_of_gnss_their_pattern_tells_the_same_scraps_from_others(tmp_path, same, per_m):
    rng, count = np.random.default_rng(per_m), 8 * per_m
    films = rng.uniform((3, -0.5), (11, 0.5), (2, count, 2))
    first = Shift(tmp_path, accuracy_m=1.5)
    first.film = films[0]
    known = len(visits(first.drive(14).end()))
    second = back(tmp_path, accuracy_m=1.5, error_m=1.7)
    second.film = films[0] + rng.normal(0, 0.01, (count, 2)) if same else films[1]
    again = visits(second.drive(14).end()).count(2)
    assert again >= 0.9 * known if same else again == 0


@pytest.mark.parametrize("silence_s", [0, 3])
def test_odometry_that_starts_anew_begins_a_shift(tmp_path, report, silence_s):
    shift = Shift(tmp_path, accuracy_m=None).drive(18)
    shift.pose = Pose(shift.pose.stamp_s + silence_s)
    figures = report(shift.drive(12).end())
    assert (figures["scraps"], len(figures["shifts"])) == (26, 2)
    assert figures["driven_m"] == pytest.approx(30, abs=0.3)


@pytest.mark.parametrize(("confirms", "scraps"), [(True, 26), (False, 13)])
def test_a_confirmed_pick_is_gone_and_a_valve_that_merely_fired_may_have_missed(tmp_path, report, confirms, scraps):
    first = Shift(tmp_path)
    first.engaged, first.confirms = True, confirms
    first.drive(13).end()
    file = back(tmp_path).drive(14).end()
    figures, whole = report(file, "--shift", 1), report(file)
    assert (figures["picks_confirmed"], figures["picks_unconfirmed"]) == (13 * confirms, 13 * (not confirms))
    assert (whole["scraps"], whole["left"]) == (scraps, {"inhibited": 13})


def test_what_a_kill_leaves_is_carried_on(tmp_path):
    Shift(tmp_path / "a").drive(12).end()
    killed = back(tmp_path / "a").drive(12)
    shutil.copytree(tmp_path / "a", tmp_path / "b")
    killed.end()
    assert visits(Shift(tmp_path / "b", Pose(200_000)).drive(12).end()) == [3] * 13


def test_a_file_in_use_or_of_another_kind_is_refused_and_holds_the_machine(tmp_path):
    shift = Shift(tmp_path).drive(1)
    with pytest.raises(InputError, match="being written by another program"):
        Shift(tmp_path)
    (tmp_path / "field-notes.sqlite").write_text("my notes, which are no database")
    with pytest.raises(InputError, match="not a database"):
        shift.stage.open_field("notes", 0)
    assert shift.stage.tick(shift.pose.stamp_s)[-1].cause is Cause.STORAGE
    assert (tmp_path / "field-notes.sqlite").read_text().startswith("my notes")
    shift.stage.open_field("south", 0)
    assert visits(shift.drive(11).end()) == []
    assert len(visits(tmp_path / "field-south.sqlite")) == 13


def test_scraps_from_before_the_first_anchor_are_placed_less_surely(tmp_path):
    shift = Shift(tmp_path, accuracy_m=None).drive(14)
    shift.accuracy_m = 0.02
    placed = np.array(list(query(shift.drive(1).end(), "SELECT longitude_deg, latitude_deg, accuracy_m FROM scraps")))
    assert FIELD.from_globe(placed[:, :2]) == pytest.approx(FILM, abs=0.002)
    assert placed[0, 2] > placed[-1, 2] > 0.05


def test_a_lifted_tool_works_no_ground_and_an_unconfirmed_view_sees_none(tmp_path, report):
    shift = Shift(tmp_path, changes={"view.enabled": True})
    shift.engaged, shift.film = True, FILM[:1]
    shift.stage.add_progress(Progress(0, Phase.TURN, 1, tool_down=False), 0)
    shift.drive(10).stage.add_progress(Progress(0, Phase.ROW, 1, tool_down=True), 0)
    shift.stage.add_view(View(0, "down", clear=True), 0)
    figures = report(shift.drive(10).end())
    assert (figures["worked_ha"], figures["seen_ha"]) == pytest.approx((0.00096, 0.00145), abs=0.00006)
    assert figures["left"] == {"inhibited": 1}


def test_a_camera_that_sees_part_of_the_tool_is_reported(tmp_path, report):
    shift = Shift(tmp_path, changes={"suction.nozzles": 38})
    shift.engaged = True
    assert "1.35 m of the tool's 3.04 m" in shift.drive(10).stage.warning
    figures = report(shift.end())
    assert figures["notes"] == [shift.stage.warning]
    assert figures["worked_unseen_m2"] == pytest.approx(10 * 1.69 + 1.4 * 1.35, rel=0.03)


@pytest.fixture(scope="module")
def field(tmp_path_factory):
    """Three passes of 12 m. The tool is 0.96 m wide: the second overlaps by 16 cm, and the third skips 24 cm."""
    folder = tmp_path_factory.mktemp("field")
    for index, y_m in enumerate((0, 0.8, 2.0)):
        shift = Shift(folder, Pose(1000 * (index + 1), 0, y_m))
        shift.engaged = True
        shift.stage.add_status(Status(State.ENGAGED), 0)
        shift.drive(12).stage.add_status(Status(State.STOPPED, Reason(Cause.ROW_END)), 0)
        shift.end()
    return shift.file


def test_the_report_has_hectares_skips_overlaps_and_stops(fieldbot, report, field, tmp_path):
    figures = report(field, "--out", tmp_path / "shift.html")
    assert (figures["skipped_m2"], figures["overlap_m2"]) == pytest.approx((12 * 0.24, 12 * 0.16), abs=0.1)
    assert (figures["worked_ha"], figures["stops"]) == (0.0032, {"row_end": 3})
    assert figures["scraps_per_m2"] == pytest.approx(13 / (12.85 * 3.35), rel=0.02)
    assert "北 1" in (tmp_path / "shift.html").read_text(encoding="utf-8")
    assert "no shift 4" in fieldbot("report", field, "--shift", 4, status=2)


def test_gdal_opens_every_export(fieldbot, field, tmp_path):
    fieldbot("export", field, "--out", tmp_path / "field.gpkg", "--cell-m", 2)
    counts = {"scraps": 13, "density": 21, "seen": 3, "worked": 3, "track": 3, "stops": 3}
    assert pyogrio.list_layers(tmp_path / "field.gpkg")[:, 0].tolist() == list(counts)
    for layer, count in counts.items():
        for name in (f"{layer}.geojson", f"{layer}.csv"):
            fieldbot("export", field, "--out", tmp_path / name, "--layer", layer, "--cell-m", 2)
        for name in (f"{layer}.geojson", f"{layer}.csv", "field.gpkg"):
            info = pyogrio.read_info(tmp_path / name, layer, force_feature_count=True, force_total_bounds=True)
            assert (info["features"], "accuracy_m" in info["fields"]) == (count, True)
            if not name.endswith("csv"):
                assert (info["crs"], info["total_bounds"]) == ("EPSG:4326", pytest.approx((86, 40, 86, 40), abs=2e-4))
    table = [
        [row[name] for name in ("longitude_deg", "latitude_deg", "accuracy_m")] for row in rows(tmp_path / "scraps.csv")
    ]
    places = np.array(table, float)
    errors_m = np.linalg.norm((places[:, :2] - (86, 40)) * (85_393.9, 111_034.6) - FILM, axis=1)
    assert np.median(errors_m) < 0.002
    assert (errors_m < places[:, 2] / 2).all()
    cells = rows(tmp_path / "density.csv")
    assert sum(float(cell["seen_m2"]) for cell in cells) == pytest.approx(12.85 * 3.35, rel=0.02)
    assert sum(int(cell["scraps"]) for cell in cells) == 13
    assert {cell["scraps_per_m2"] for cell in cells} >= {"0.0"}


def test_a_wrong_export_is_refused_and_leaves_nothing(fieldbot, field, tmp_path):
    local, out = Shift(tmp_path / "maps", accuracy_m=None).drive(1).end(), tmp_path / "film.gpkg"
    assert "no GNSS fixes" in fieldbot("export", local, "--out", out, status=2)
    assert "must end in" in fieldbot("export", field, "--out", tmp_path / "film.shp", status=2)
    assert "no layer 'film'" in fieldbot("export", field, "--out", out, "--layer", "film", status=2)
    assert "larger --cell-m" in fieldbot("export", field, "--out", out, "--cell-m", 0.001, status=2)
    assert "cannot write" in fieldbot("export", field, "--out", tmp_path / "missing/film.gpkg", status=2)
    assert "not a film map" in fieldbot("export", __file__, "--out", out, status=2)
    with closing(sqlite3.connect(local)) as database:
        database.execute("PRAGMA user_version = 3")
    assert "format 3" in fieldbot("export", local, "--out", out, status=2)
    assert [file.name for file in tmp_path.iterdir()] == ["maps"]
    out.touch()
    assert "already exists" in fieldbot("export", field, "--out", out, status=2)


def test_an_older_map_merges_in_once_and_leaves_the_newer_states(fieldbot, report, tmp_path):
    older, newer = Shift(tmp_path / "older").drive(12).end(), back(tmp_path / "newer")
    newer.engaged = True
    file = newer.drive(14).end()
    for _ in range(2):
        fieldbot("merge", older, "--into", file)
    assert (visits(file), report(file)["picks_unconfirmed"], len(report(file)["shifts"])) == ([2] * 13, 13, 2)
    assert "into itself" in fieldbot("merge", file, "--into", file, status=2)
