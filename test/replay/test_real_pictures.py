"""The shipped models' targets, on real pictures that they were not trained on."""

import json
import math

import cv2
import numpy as np
import pytest

from fieldbot_core.camera import Camera, mount_matrix
from fieldbot_core.lens import Lens
from fieldbot_core.pictures import read_picture, resize
from fieldbot_core.poses import PoseHistory
from fieldbot_core.settings import Mount
from fieldbot_core.values import Picture
from fieldbot_learn.box_scores import counts_at, named_right
from fieldbot_learn.datasets import read_box_set, read_mask_set
from fieldbot_learn.generated.cutouts import mask_cutouts
from fieldbot_learn.training.recipe import Source, load_recipe
from fieldbot_nav.lanes.navigator import Navigator
from fieldbot_perception.detector import Detector
from fieldbot_perception.segmenter import Segmenter
from fieldbot_perception.suppression import ious
from fieldbot_sim.scraps import paste, turned

from support import CLEAR_SITE, DATA, ROOT, SPACING_M, needs_data, rows, settings, site_photo

pytestmark = needs_data


UNSEEN = {"tilled": ("soil_residue_1m/images/Ritzville6*", 9), "stony": ("soil_stony_cracked/images/*", 10)}


def unseen_soil(fields=UNSEEN):
    """The fields that no shipped model was trained on, each photo four ways up."""
    files = [file for field in fields for file in sorted((DATA / "film").glob(UNSEEN[field][0]))]
    assert len(files) == sum(UNSEEN[field][1] for field in fields)
    return [
        Picture(0, np.ascontiguousarray(np.rot90(read_picture(file), turns))) for file in files for turns in range(4)
    ]


@pytest.mark.parametrize(
    ("drive", "source", "frames"), [("caterra", "seq_caterra", 201), ("maize", "seq_maize/1.mp4", 274)]
)
def test_one_lane_is_held_on_a_real_drive(fieldbot, tmp_path, drive, source, frames):
    config = ROOT / "docs" / "drives" / f"{drive}.yaml"
    fieldbot("replay", DATA / "rows" / source, "--config", config, "--set", "replay.video=false", "--out", tmp_path)
    summary = json.loads((tmp_path / "summary.json").read_text())
    assert (summary["frames"], len(rows(tmp_path / "lane.csv")), summary["lane_changes"]) == (frames, frames, 0)
    assert summary["lane_share"] >= 0.95


def test_road_reaches_its_mean_iou_and_keeps_it_under_shear(fieldbot):
    scores = json.loads(fieldbot("eval", "road", DATA / "rows/crdld/val", "--json", "--backend", "openvino"))
    assert scores["mean_iou"] >= 0.80
    assert scores["mean_iou_sheared"] >= scores["mean_iou"] - 0.01


@pytest.mark.parametrize(("model", "mean_iou", "lanes"), [("road", 0.72, 49), ("road-fast", 0.70, 44)])
def test_the_road_is_found_on_other_farms(fieldbot, model, mean_iou, lanes):
    farms, segmenter, errors_m = DATA / "rows/other_farms", Segmenter(settings({"road.model": model}).road), []
    assert json.loads(fieldbot("eval", model, farms, "--json"))["mean_iou"] >= mean_iou
    for truth in rows(farms / "lanes.csv"):
        picture = Picture(0, read_picture(next(farms.glob(f"images/{truth['picture']}.*"))))
        mount = Mount(x_m=0, height_m=truth["height_m"], pitch_deg=truth["pitch_deg"])
        camera = Camera(Lens.from_field_of_view(picture.size, 56.14), mount_matrix(mount))
        if lane := Navigator(settings(), PoseHistory()).update(segmenter.segment(picture), camera).lane:
            error_m = lane.y_at(float(truth["x_m"])) - float(truth["y_m"])
            errors_m.append(abs(math.remainder(error_m, SPACING_M)))
    within = sum(error_m < 0.03 for error_m in errors_m)
    print(f"{model}: {within} lanes within 3 cm")
    assert within >= lanes


def test_no_lane_is_reported_on_bare_soil_under_any_mount():
    segmenter = Segmenter(settings().road)
    masks = [segmenter.segment(picture) for picture in unseen_soil()]
    for height_m, pitch_deg in [(0.9, 10), (1.0, 25), (1.7, 28), (1.5, 45), (2.5, 35), (2.0, 80)]:
        camera = Camera(
            Lens.from_field_of_view((512, 512), 70), mount_matrix(Mount(height_m=height_m, pitch_deg=pitch_deg))
        )
        navigator = Navigator(settings(), PoseHistory())
        assert [navigator.update(mask, camera).lane for mask in masks] == [None] * len(masks)


def test_film_reaches_its_ap50(fieldbot):
    pytest.importorskip("faster_coco_eval")
    assert json.loads(fieldbot("eval", "film", DATA / "film/taco_film/val", "--json"))["ap50"] >= 0.60


def validation_scores(fieldbot, model, folders, *options):
    pytest.importorskip("faster_coco_eval")
    return json.loads(fieldbot("eval", model, *(DATA / folder for folder in folders), "--json", *options))


def test_excavator_reaches_its_ap50(fieldbot):
    assert (
        validation_scores(fieldbot, "excavator", ["site/excavators_voc", "site/construction_machines_coco"])["ap50"]
        >= 0.85
    )


def test_appliance_names_the_items_at_one_resolution(fieldbot):
    scores = validation_scores(fieldbot, "appliance", ["appliances/product_photos_yolo"], "--long-side", 150)
    assert scores["named_right"] >= 0.9


OTHER_APPLIANCES = ["air_conditioner", "fan", "washing_machine"]
ROOM_SETS = ["appliances/appliances_in_rooms_yolo", "appliances/coco_appliances_yolo"]


@pytest.mark.parametrize(
    "least",
    [0.33, pytest.param(0.6, marks=pytest.mark.xfail(strict=True, reason="a missed target: screens are missed"))],
)
def test_appliance_names_the_items_in_rooms(fieldbot, least):
    assert validation_scores(fieldbot, "appliance", ROOM_SETS)["named_right"] >= least


@pytest.mark.skipif(not (DATA / "more/houses").is_dir(), reason="needs the larger sets, and downloads the teacher")
def test_appliance_names_what_its_teacher_finds_in_other_rooms(tmp_path):
    from fieldbot_learn.training.sources import BoxSources

    sources, detector = BoxSources(load_recipe("appliance"), tmp_path), Detector(settings().appliance)
    sets = [
        Source(path=f"more/{name}/val", negative=True, complete=OTHER_APPLIANCES, taught=True)
        for name in ("houses", "voc")
    ]
    results = [(each, detector.detect(Picture(0, each.read()))) for source in sets for each in sources.tested(source)]
    share, threshold = named_right(results, detector.thresholds.score), detector.thresholds.score
    print(f"named right: {share:.2f}", counts_at(results, [threshold]))
    assert share >= 0.55


PEOPLE_SETS = ["site/construction_safety_yolo", "site/coco_people_vehicles_yolo"]


@pytest.mark.xfail(strict=True, reason="a missed target: people in crowds are missed")
def test_people_reaches_its_ap50_and_finds_nearly_all_who_are_tall(fieldbot):
    scores = validation_scores(fieldbot, "people", PEOPLE_SETS)
    assert scores["classes"]["person"]["ap50"] >= 0.55
    assert scores["classes"]["person"]["tall_recall"] >= 0.95


def test_people_keeps_its_ap50_and_finds_most_who_are_tall(fieldbot):
    scores = validation_scores(fieldbot, "people", PEOPLE_SETS)
    assert scores["classes"]["person"]["ap50"] >= 0.48
    assert scores["classes"]["person"]["tall_recall"] >= 0.82


def share_of_animals_found():
    """With any label, since the gate stops for all."""
    detector, found = Detector(settings().people), []
    for name in ("kangaroos", "raccoons"):
        for sample in read_box_set(DATA / "more" / name / "val", ["obstacle"]):
            overlaps = ious(sample.corners, detector.detect(Picture(0, sample.read())).corners)
            found += (overlaps >= 0.5).any(axis=1).tolist()
    print(f"{sum(found)} of {len(found)} animals found")
    return np.mean(found)


@pytest.mark.skipif(not (DATA / "more/raccoons").is_dir(), reason="needs the larger sets")
@pytest.mark.parametrize(
    "least", [0.78, pytest.param(0.9, marks=pytest.mark.xfail(strict=True, reason="a missed target"))]
)
def test_people_finds_animals_of_kinds_that_it_never_saw(least):
    assert share_of_animals_found() >= least


def maize_frames():
    video = cv2.VideoCapture(str(DATA / "rows/seq_maize/1.mp4"))
    while (frame := video.read())[0]:
        yield frame[1]


def test_people_draws_a_box_in_at_most_one_of_200_real_empty_fields():
    detector = Detector(settings().people)
    files = [*DATA.glob("rows/other_farms/images/*"), *DATA.glob("rows/crdld/val/images/*")]
    boxed = [len(detector.detect(Picture(0, pixels))) > 0 for pixels in (*map(read_picture, files), *maize_frames())]
    print(f"a box in {sum(boxed)} of {len(boxed)} pictures")
    assert sum(boxed) <= len(boxed) / 200


def test_people_draws_no_box_on_the_caterra_drive():
    """A house stands on its horizon."""
    detector, files = Detector(settings().people), sorted(DATA.glob("rows/seq_caterra/frames/*"))
    assert [len(detector.detect(Picture(0, pixels))) for pixels in map(read_picture, files)] == [0] * 201


def test_a_video_of_a_site_replays_to_its_events(fieldbot, tmp_path):
    video = cv2.VideoWriter(str(tmp_path / "site.mp4"), cv2.VideoWriter.fourcc(*"mp4v"), 2, (640, 480))
    for pixels in [CLEAR_SITE] * 2 + [site_photo("excavator")] * 24:
        video.write(pixels)
    video.release()
    options = ["--profile", "site_watch", "--set", "site.protected.bank=[[0, 0.4], [1, 0.4], [1, 1], [0, 1]]"]
    fieldbot("replay", tmp_path / "site.mp4", "--out", tmp_path / "out", *options)
    (event,) = map(json.loads, (tmp_path / "out/events.jsonl").read_text().splitlines())
    assert (event["kind"], event["zone"], event["since_s"], event["stamp_s"]) == ("stays", "bank", 1, 11)
    assert read_picture(tmp_path / "out" / event["snapshot"]).shape == (480, 640, 3)


def test_lint_on_unseen_soil_is_seldom_taken_for_film():
    """Every real tuft once, at 3 to 9 cm. The tufts were seen in training; there are too few bolls to split."""
    tufts, detector, rng = (
        mask_cutouts(read_mask_set(DATA / "film/cotton_bolls")),
        Detector(settings().film),
        np.random.default_rng(0),
    )
    alarms = 0
    for soil, start in zip(unseen_soil(), range(0, len(tufts), 9), strict=False):
        pixels = resize(soil.pixels, (416, 416))
        for index, tuft in enumerate(tufts[start : start + 9]):
            paste(
                pixels,
                turned(tuft, rng.uniform(12, 37), rng.uniform(0, 6.3)),
                50 + index % 3 * 130,
                50 + index // 3 * 130,
                0.25,
            )
        alarms += len(detector.detect(Picture(0, pixels)))
    print(f"{alarms} false alarms on {len(tufts)} tufts of lint")
    assert alarms <= len(tufts) / 20


MISSED = pytest.mark.xfail(strict=True, reason="a missed target: pale leaves and stones are taken for film")


def film_alarms_a_picture(field):
    detector, pictures = Detector(settings().film), unseen_soil([field])
    alarms = sum(len(detector.detect(picture)) for picture in pictures)
    print(f"{alarms} false alarms in {len(pictures)} pictures of {field} soil")
    return alarms / len(pictures)


@pytest.mark.parametrize("field", ["tilled", pytest.param("stony", marks=MISSED)])
def test_film_raises_at_most_one_false_alarm_in_30_soil_pictures(field):
    assert film_alarms_a_picture(field) <= 1 / 30


def test_film_raises_at_most_one_false_alarm_in_5_pictures_of_stony_soil():
    assert film_alarms_a_picture("stony") <= 1 / 5


@pytest.mark.parametrize(
    ("bag", "topic", "frames"),
    [
        ("bag_ros1_compressed/aruco_images.bag", None, 1),
        ("bag_mcap_converted/aruco", None, 1),
        ("bag_mcap_converted/aruco/aruco.mcap", None, 1),
        ("bag_ros1_raw/raw.bag", "/spot/camera/hand_color/image", 1),
        ("bag_ros1_multi_compressed/compressed.bag", "/spot/camera/frontleft/image", 1),
        ("bag_sqlite3_converted/spot", "spot/camera/hand_mono/image", 1),
        ("bag_sqlite3_native/images.bag", None, 3),
    ],
)
def test_bags_from_elsewhere_replay(fieldbot, tmp_path, bag, topic, frames):
    options = ["--set", "front.mount.height_m=1.5", "--set", "front.mount.pitch_deg=30"]
    options += [] if "aruco" in bag else ["--set", "front.hfov_deg=70"]
    options += ["--set", f"front.topic={topic}"] if topic else []
    fieldbot("replay", DATA / "formats" / bag, "--out", tmp_path, *options)
    assert len(rows(tmp_path / "lane.csv")) == frames


@pytest.mark.parametrize(
    ("bag", "message"), [("bag_ros1_raw/raw.bag", "set front.topic"), ("bag_mcap_no_images/talker", "no pictures")]
)
def test_a_bag_without_one_clear_camera_is_refused(fieldbot, tmp_path, bag, message):
    assert message in fieldbot("replay", DATA / "formats" / bag, "--out", tmp_path, status=2)
