import json

import numpy as np
import pytest

from fieldbot_core.config import as_parameters
from fieldbot_core.errors import InputError
from fieldbot_core.values import Boxes
from fieldbot_watch.journal import Journal
from fieldbot_watch.line import Line
from fieldbot_watch.site import SiteWatch

from support import settings

SIZE = (1000, 500)
RIGHT_HALF = [[0.5, 0], [1, 0], [1, 1], [0.5, 1]]
TRUCK = (600, 200, 900, 400, 1, 0.9)


def boxes(stamp_s, rows):
    rows = np.reshape(rows, (-1, 6)).astype(float)
    return Boxes(stamp_s, rows[:, :4], rows[:, 5], rows[:, 4].astype(int))


def person(x):
    return x - 20, 300, x + 20, 400, 0, 0.8


def watch(frames, stage="people", **changes):
    """Five pictures a second."""
    site = SiteWatch(settings(changes or {"site.zones.pit": RIGHT_HALF}).site)
    events = [event for index, rows in enumerate(frames) for event in site.update(stage, boxes(index / 5, rows), SIZE)]
    return [(event["label"], event["kind"], event["zone"]) for event in events]


def test_walking_in_is_one_event_despite_flicker_and_dithering_at_the_edge():
    path = [*range(400, 520, 10), *[495, 505] * 10, *[520] * 30]
    assert watch([[] if index % 7 == 6 else [person(x)] for index, x in enumerate(path)]) == [
        ("person", "enters", "pit")
    ]


def test_coming_back_later_and_a_second_person_are_new_events():
    assert len(watch([[person(520)]] * 9 + [[person(480)]] * 25 + [[person(520)]] * 9)) == 2
    assert len(watch([[person(520)]] * 9 + [[person(520), person(700)]] * 9)) == 2


def test_stray_boxes_are_no_event():
    assert watch(([[person(700)]] + [[]] * 6) * 10) == []


@pytest.mark.parametrize(
    ("someone", "near"), [(person(520), True), (person(400), False), ((730, 220, 770, 290, 0, 0.8), False)]
)
def test_only_someone_on_foot_beside_a_vehicle_is_near_it(someone, near):
    events = watch([[someone, TRUCK]] * 30, **{"site.protected.bank": RIGHT_HALF})
    assert events == [("person", "near_vehicle", None)] * near


def test_an_excavator_must_stay_to_be_reported():
    digger, area = [(*TRUCK[:4], 0, 0.9)], {"site.protected.bank": RIGHT_HALF}
    assert watch([digger] * 40 + [[]] * 40, "excavator", **area) == []
    assert watch([digger] * 200, "excavator", **area) == [("excavator", "stays", "bank")]


def test_zones_pass_through_ros_parameters_and_pixels_are_refused():
    chosen = settings({"site.zones.基坑": RIGHT_HALF, "line.processes.tv": "glass"})
    assert settings(as_parameters(chosen)) == chosen
    with pytest.raises(InputError, match="shares of the picture"):
        settings({"site.zones.pit": [[0, 0], [640, 0], [640, 480]]})


def decide(frames, **changes):
    line = Line(settings(changes).line, ["tv", "fridge", "toaster"])
    decisions = [each for index, rows in enumerate(frames) for each in line.update(boxes(index / 10, rows), SIZE)]
    return [(each["label"], each["process"], each["doubt"]) for each in decisions + line.close()]


def passing(opinions, start=0):
    """An item that crosses the picture; `opinions` gives each frame's classes and scores."""
    lefts = np.arange(-150, 1000, 40) - start
    return [[(max(x, 0), 100, min(x + 200, 1000), 400, *each) for each in opinions(x) if x > -190] for x in lefts]


def test_two_items_in_view_at_once_get_one_decision_each():
    first, second = passing(lambda x: [(1, 0.8)] if x < 0 else [(0, 0.8)]), passing(lambda _: [(1, 0.7), (0, 0.2)], 400)
    frames = [one + other for one, other in zip(first, second, strict=True)]
    assert [each[:2] for each in decide(frames)] == [
        ("tv", "screen_removal"),
        ("fridge", "refrigerant_and_foam_recovery"),
    ]


@pytest.mark.parametrize(
    ("frames", "doubt"),
    [
        (passing(lambda _: [(0, 0.7), (1, 0.6)]), "the votes disagree"),
        (passing(lambda _: [(0, 0.3)]), "low scores"),
        (passing(lambda _: [(0, 0.9)])[8:10], "too few views"),
        (passing(lambda _: [(2, 0.9)]), "no process for this class"),
    ],
)
def test_a_doubtful_item_goes_to_manual_handling(frames, doubt):
    assert [each[1:] for each in decide(frames)] == [("manual", doubt)]


def test_the_journal_keeps_its_quota_across_restarts_and_spares_other_files(tmp_path):
    picture = np.random.default_rng(0).integers(0, 255, (200, 200, 3), np.uint8)
    (tmp_path / "snapshots").mkdir()
    (tmp_path / "snapshots/mine.jpg").touch()
    for run in range(3):
        journal = Journal(tmp_path / "events.jsonl", quota_mb=0.3)
        for index in range(40):
            journal.write({"zone": "坑\n" * 20, "number": 40 * run + index}, picture)
    assert sum(file.stat().st_size for file in tmp_path.rglob("*.*")) <= 300_000
    newest = json.loads(journal.log.read_text().splitlines()[-1])
    assert newest["number"] == 119
    assert (tmp_path / newest["snapshot"]).exists()
    assert (tmp_path / "snapshots/mine.jpg").exists()


def test_half_a_line_from_a_power_cut_does_not_spoil_the_next(tmp_path):
    (tmp_path / "events.jsonl").write_text('{"cut')
    Journal(tmp_path / "events.jsonl").write({"kind": "enters"}, None)
    assert json.loads((tmp_path / "events.jsonl").read_text().splitlines()[1])["kind"] == "enters"


@pytest.mark.parametrize(("left_px", "decisions"), [(0, 1), (140, 1), (500, 0)])
def test_an_item_that_stands_at_the_edge_is_decided_only_if_it_nearly_fills_the_picture(left_px, decisions):
    line = Line(settings().line, ["tv"])
    found = [line.update(boxes(index / 10, [(left_px, 50, 1000, 450, 0, 0.9)]), SIZE) for index in range(20)]
    assert sum(map(len, found)) == decisions
