"""`fieldbot adapt`: its labels against the simulator's truth, its refusals, and a few steps of its training."""

import math
import shutil
from dataclasses import replace
from functools import cache

import cv2
import numpy as np
import pytest

pytest.importorskip("torch")

import onnx
from purple_field import CAMERA, SETTINGS, by_hand, purple_look, true_labels, write_bag

from fieldbot_core.pictures import read_picture, write_picture
from fieldbot_core.poses import Pose
from fieldbot_learn.adaptation.driven_path import Leg
from fieldbot_learn.adaptation.laid_scraps import GroundTrial, quiet_score
from fieldbot_learn.adaptation.path_labels import ground_places, path_mask
from fieldbot_learn.adaptation.row_ends import with_row_end
from fieldbot_learn.datasets import ROAD, UNKNOWN
from fieldbot_learn.generated.film_pictures import lay_film
from fieldbot_learn.road_scores import confusion, mean_iou
from fieldbot_perception.bundle import SHIPPED, load_bundle
from fieldbot_sim.field import Layout
from fieldbot_sim.renderer import Renderer
from fieldbot_sim.soil import soil_tile
from fieldbot_tools.adaptation import adapting, film_lesson, road_lesson
from fieldbot_tools.adaptation.driven_views import driven_views
from fieldbot_tools.adaptation.lesson import split_ends

from support import SPACING_M, as_options

SIZE = (320, 224)
CURVE = Layout(SPACING_M, sway_m=1.5)
MOUNT = as_options({f"front.mount.{name}": value for name, value in SETTINGS.front.mount.model_dump().items()})


@cache
def renderer(crop="seedlings"):
    return Renderer(CAMERA, CURVE, replace(purple_look(4), crop=crop, weeds_per_m2=4.0), 4)


@cache
def steps(crop="seedlings"):
    return list(by_hand(renderer(crop), 2, 26, CURVE, every=45))


@pytest.fixture(scope="module")
def drive(tmp_path_factory):
    return write_bag(tmp_path_factory.mktemp("drive") / "bag", steps())


@pytest.fixture
def ground(tmp_path):
    for index in range(5):
        write_picture(tmp_path / f"ground/{index}.png", soil_tile(np.random.default_rng(index), purple_look(3)))
    return tmp_path / "ground"


@pytest.fixture
def few_steps(monkeypatch):
    recipe, brief = adapting._recipe, {"epochs": 1, "epoch_size": 8, "batch_size": 4, "half_precision": False}
    monkeypatch.setattr(adapting, "_recipe", lambda *given: recipe(*given).model_copy(update=brief))
    monkeypatch.setattr(road_lesson, "RENDERED_PICTURES", 2)
    monkeypatch.setattr(film_lesson, "COMPOSED_PICTURES", 4)


def agreement(views, lane=SETTINGS.lane):
    """Mean IoU of the path's labels against the truth, where both are known."""
    poses, counts = [pose for pose, _, pixels in steps() if pixels is not None], 0
    for view, pose in zip(views, poses, strict=False):
        mask = path_mask(view, lane)
        truth = cv2.resize(true_labels(renderer(), pose, CURVE), SIZE, interpolation=cv2.INTER_NEAREST_EXACT)
        counts += confusion(mask == ROAD, np.where(mask == UNKNOWN, UNKNOWN, truth))
    return mean_iou(counts)


def test_the_path_of_a_weaving_driver_labels_curved_rows(drive):
    views = driven_views(drive, SETTINGS, SIZE).views
    assert len(views) > 24
    assert agreement(views) > 0.8
    assert agreement(views, SETTINGS.lane.model_copy(update={"follow": "row"})) < 0.4


def test_no_path_is_drawn_across_a_jump_of_the_odometry(tmp_path):
    jumped = [(pose, replace(odom, y_m=odom.y_m + 3 * (pose.x_m > 13)), pixels) for pose, odom, pixels in steps()]
    views = driven_views(write_bag(tmp_path / "bag", jumped), SETTINGS, SIZE).views
    assert views[0].course.reach_m == pytest.approx(13, abs=0.4)
    assert max(abs(view.course.y_at(view.course.reach_m)) for view in views) < 1.5


def test_nothing_is_labelled_in_a_turn_or_on_the_headland_before_it():
    poses = [Pose(0, speed_m_s=1)]
    for step in range(300):
        poses.append(replace(poses[-1], yaw_rate_rad_s=(100 <= step < 200) * math.pi / 12.5).after(0.125))
    leg = Leg(poses[0])
    assert all(map(leg.extend, poses[1:]))
    before, near, within, after = (leg.course(poses[step], step * 0.125) for step in (0, 80, 150, 220))
    assert 8 < before.reach_m < 10
    assert (near, within) == (None, None)
    assert after.y_at(np.array([0, 9])) == pytest.approx(0, abs=0.01)


@pytest.mark.parametrize("away", [{"x_m": 9.8}, {"x_m": 10, "y_m": 0.2, "yaw_rad": math.pi / 2}], ids=["back", "aside"])
def test_backing_up_or_turning_on_the_spot_counts_as_a_turn(away):
    leg = Leg(Pose(0))
    assert all(leg.extend(Pose(0, step / 4)) for step in range(1, 41))
    assert leg.course(Pose(0), 0).reach_m == 10
    assert not leg.extend(Pose(0, **away))
    assert leg.course(Pose(0), 0).reach_m == 7


def test_a_made_row_end_has_neither_plants_nor_road_beyond_it(drive):
    view = driven_views(drive, SETTINGS, SIZE).views[3]
    across = ground_places(view, SETTINGS.lane)[1]
    view = replace(view, pixels=np.dstack([(np.abs(across % 1 - 0.5) < 0.12) * np.uint8(255)] * 3))
    pixels, mask = with_row_end(np.random.default_rng(0), view, SETTINGS.lane)
    lines = (mask == ROAD).any(axis=1)
    beyond = (mask == 0) & ~lines[:, None] & (np.abs(across) < 2) & (np.arange(SIZE[1]) < lines.argmax())[:, None]
    assert view.pixels[beyond].mean() > 40
    assert pixels[beyond].mean() < 5
    assert pixels[lines].mean() > 40


def test_each_recordings_end_is_kept_for_scoring():
    assert split_ends([range(10), "abcde"]) == ([*range(8), *"abcd"], [8, 9, "e"])
    assert split_ends(["a", "b", "c", "d"]) == (["a", "b", "c"], ["d"])


@pytest.mark.parametrize(
    ("made", "options", "message"),
    [
        (lambda: steps()[:400], MOUNT, "drive at least 12 m"),
        (lambda: [(pose, Pose(pose.stamp_s), pixels) for pose, _, pixels in steps()], MOUNT, "drives 0.0 m"),
        (lambda: steps("bare"), MOUNT, "show no rows along the driven path"),
        (steps, [*MOUNT, "--set", "lane.row_spacing_m=0.5"], "seem about 0.7"),
        (steps, [*MOUNT, "--set", "lane.row_spacing_m=1"], "seem about 0.7"),
        (steps, [], "mount is unknown"),
        (steps, [*MOUNT, "--clean"], "for a film model"),
    ],
    ids=["short", "standing", "bare", "wider", "narrower", "no mount", "film's option"],
)
def test_a_drive_that_cannot_teach_is_refused(fieldbot, tmp_path, made, options, message):
    bag = write_bag(tmp_path / "bag", made())
    assert message in fieldbot("adapt", bag, "--model", "road", "--out", tmp_path / "out", *options, status=2)
    assert not (tmp_path / "out").exists()


def test_other_models_missing_odometry_and_folders_in_use_are_refused(fieldbot, ground, tmp_path):
    def refusal(model, out):
        return fieldbot("adapt", ground, "--model", model, "--out", out, status=2)

    assert "no odometry" in refusal("road", tmp_path / "out")
    assert "fieldbot label" in refusal("people", tmp_path / "out")
    assert "not empty" in refusal("film", ground)
    mine = shutil.copytree(SHIPPED / "film", tmp_path / "mine")
    assert "would replace" in refusal(mine, mine)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda rng, pixels, first: first, "only 1 of the pictures"),
        (lambda rng, pixels, first: pixels // 40, "only 0 of the pictures"),
        (lambda rng, pixels, first: pixels[:60], "too small or narrow"),
        (lambda rng, pixels, first: (lay_film(rng, pixels, (), 8, 0.3), pixels)[1], "does not look clean"),
    ],
    ids=["standing", "dark", "narrow", "littered"],
)
def test_ground_that_cannot_teach_is_refused(fieldbot, ground, tmp_path, spoil, message):
    first, rng = read_picture(ground / "0.png"), np.random.default_rng(0)
    for file in sorted(ground.iterdir()):
        write_picture(file, spoil(rng, read_picture(file), first))
    assert message in fieldbot("adapt", ground, "--model", "film", "--out", tmp_path / "out", status=2)


@pytest.mark.parametrize(
    ("after", "reason"),
    [
        ((0.0, 0.5, 0.72), None),
        ((0.3, 0.7, 0.8), "more false alarms"),
        ((0.0, 0.3, 0.72), "misses too many"),
        ((0.0, 0.5, 0.7), "no better"),
    ],
)
def test_a_film_model_is_better_only_if_it_is_not_merely_timid(after, reason):
    names = ("false_alarms_a_picture", "scraps_found", "ap50")
    shortfall = film_lesson.film_shortfall(*(dict(zip(names, each, strict=True)) for each in ((0.2, 0.6, 0.7), after)))
    assert shortfall is None if reason is None else reason in shortfall


@pytest.mark.parametrize(
    ("before", "after", "is_kept"),
    [((0.3, 0.3), (0.8, 0.8), True), ((0.3, 0.3), (0.8, 0.5), False), ((0.85, 0.85), (0.88, 0.85), False)],
)
def test_a_road_model_is_better_only_if_it_is_so_under_shear_too(before, after, is_kept):
    assert (road_lesson.road_shortfall(dict(enumerate(before)), dict(enumerate(after))) is None) == is_kept


@pytest.mark.usefixtures("few_steps")
def test_a_model_that_is_no_better_is_not_written(fieldbot, drive, tmp_path, monkeypatch):
    monkeypatch.setattr(road_lesson, "_LEAST_GAIN", 1.0)
    printed = fieldbot("adapt", drive, "--model", "road-fast", "--out", tmp_path / "out", *MOUNT, status=1)
    assert all(words in printed for words in ("before", "after", "mean_iou_sheared", "No bundle was written"))
    assert not (tmp_path / "out").exists()


@pytest.mark.usefixtures("few_steps")
def test_an_adapted_film_model_keeps_its_trunk_and_threshold(fieldbot, ground, tmp_path, monkeypatch):
    monkeypatch.setattr(film_lesson, "film_shortfall", lambda *_: None)
    fieldbot("adapt", ground, "--model", "film", "--out", tmp_path / "out")
    old, new = load_bundle("film"), load_bundle(tmp_path / "out")
    assert (new.manifest.thresholds, new.manifest.origin.parent.name) == (old.manifest.thresholds, "film")
    assert str(tmp_path.parent.parent) not in (tmp_path / "out/manifest.yaml").read_text()
    assert read_picture(tmp_path / "out/taught.jpg").size
    weights = [
        {w.name: onnx.numpy_helper.to_array(w) for w in onnx.load_from_string(each.model).graph.initializer}
        for each in (old, new)
    ]
    moved = [
        name for name in weights[0] if name.startswith("network.") and (weights[0][name] != weights[1][name]).any()
    ]
    assert moved
    assert not [name for name in moved if "trunk" in name or "running" in name]


def test_the_quiet_score_is_foreseen_from_too_few_pictures_to_count_it():
    """Twenty false boxes a picture, of which one in 800 reaches 0.1 + 0.06 ln(800) = 0.5."""
    rng = np.random.default_rng(0)
    for pictures in (8, 160):
        guesses = [quiet_score(0.1 + rng.exponential(0.06, 20 * pictures), pictures) for _ in range(30)]
        assert np.mean(guesses) == pytest.approx(0.5, abs=0.03)
    assert quiet_score(np.empty(0), 8) == 0


def test_the_threshold_is_raised_only_on_ground_that_fools_the_model_and_only_while_scraps_are_found(ground):
    pixels = read_picture(ground / "0.png")
    assert GroundTrial("film", [pixels]).raised_threshold(0) is None
    lay_film(np.random.default_rng(0), pixels, (), 8, 0.3)
    fooled = GroundTrial("film", [pixels])
    assert fooled.raised_threshold(0) == 0.6
    assert 0.54 <= fooled.raised_threshold(fooled.scores(0.54)["scraps_found"]) < 0.6
