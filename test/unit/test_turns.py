import math
from itertools import pairwise

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from fieldbot_core.errors import InputError, SetupError, StorageError
from fieldbot_core.poses import PoseHistory
from fieldbot_nav.field.frames import place
from fieldbot_nav.field.headland import FIELD_DONE, NO_TURN, Ending, Headland
from fieldbot_nav.field.mission import Mission
from fieldbot_nav.field.outline import Outline
from fieldbot_nav.field.passes import Passes, pass_width_m
from fieldbot_nav.field.paths import carried, connections, trace
from fieldbot_nav.field.row_ends import Edge
from fieldbot_nav.lanes.navigator import Navigator
from fieldbot_nav.lanes.sliding import likely_slide
from fieldbot_nav.safety.sweep import Footprint
from fieldbot_tools.bench.turns import REAR_CAMERA

from support import settings

FIELD = {"field.turns": "auto", "field.passes": 9, "field.side_margin_m": 6, "field.working_width_m": 3}
METRES = st.floats(-20, 20)


def sequel(changes, edge=None, **passes):
    chosen = settings(FIELD | changes)
    begun = Passes.begin(chosen, None).model_copy(update=passes)
    return Headland(chosen, None).sequel(Ending(edge or Edge(0, 0, 0)), begun), chosen


@given(METRES, METRES, st.floats(-math.pi, math.pi), st.floats(1, 6))
def test_each_connection_ends_at_its_goal(x_m, y_m, yaw_rad, radius_m):
    ways = list(connections(place(), place(x_m, y_m, yaw_rad), radius_m, may_reverse=True))
    assert len(ways) >= 4
    for arcs in ways:
        end = trace(place(), [*arcs, (1e-6, 0)], 0.5)[-1]
        assert [*end[:2], math.remainder(end[2] - yaw_rad, math.tau)] == pytest.approx([x_m, y_m, 0], abs=1e-4)


@pytest.mark.parametrize(
    ("changes", "number", "reverses"),
    [
        ({"field.headland_m": 20}, 1, False),
        ({"field.headland_m": 12.5}, 3, False),
        ({"field.headland_m": 12.5} | REAR_CAMERA, 1, True),
        ({"field.headland_m": 12.5, "people.enabled": False} | REAR_CAMERA, 3, False),
        ({"field.headland_m": 12.5, "vehicle.kind": "differential"}, 1, False),
    ],
)
def test_a_narrow_headland_takes_a_skip_or_under_a_rear_camera_a_reversal(changes, number, reverses):
    planned, _ = sequel(changes)
    assert (planned.number, any(arc.length_m < 0 for arc in planned.way.arcs)) == (number, reverses)


@pytest.mark.parametrize("slant", [-0.4, 0, 0.4])
@pytest.mark.parametrize("side", ["left", "right"])
def test_a_turn_keeps_to_the_steering_the_headland_and_off_the_crop(slant, side):
    planned, chosen = sequel({"field.headland_m": 16, "field.side": side}, Edge(0, slant, 0))
    path = trace(planned.way.start, planned.way.arcs[:-1], 0.1)
    x_m, y_m = carried(path, Footprint.of(chosen).corners).reshape(-1, 2).T
    depths_m = (x_m - slant * y_m) / math.hypot(1, slant)
    assert 0 < depths_m.min() < depths_m.max() < 16
    assert np.abs(path[:, 3]).max() < math.tan(math.radians(30)) / 2
    assert path[-1, 1] == pytest.approx(planned.number * 3.04 * (1 if side == "left" else -1))


def test_it_stops_where_no_turn_fits_and_after_the_last_pass():
    assert sequel({"field.headland_m": 8})[0].way == NO_TURN
    assert sequel({"field.headland_m": 20, "field.passes": 2}, current=1, worked={0})[0].way == FIELD_DONE


@pytest.mark.parametrize(("left_m", "is_last"), [(4.4, True), (14, False)])
def test_the_boundary_tells_how_many_passes_there_are(left_m, is_last):
    chosen = settings(FIELD | {"field.passes": None, "field.headland_m": 20, "vehicle.width_m": 3})
    headland = Headland(chosen, Outline(shapely.box(-500, -8, 20, left_m), place(), -5, 0.1))
    ending = headland.ending(None, has_rows=True)
    assert ending.edge.x_m == pytest.approx(0.1)  # Though rows, or furrows like them, go on.
    assert (headland.sequel(ending, Passes.begin(chosen, None)).way == FIELD_DONE) == is_last


def test_a_line_that_grazes_the_fields_side_does_not_end_there():
    assert Outline(shapely.box(-20, -3, 600, 50), place(yaw_rad=-0.1), 0, 0.1).edge(1.5) is None


@pytest.mark.parametrize("count", [7, 8, 10, 13, 20, 165])
def test_skipping_leaves_no_pass_out_of_reach(count):
    passes, order = Passes(width_m=3, leftward=1), [0]
    while passes.remaining(count):
        passes.worked.add(passes.current)
        passes.take(next(each for each in passes.choices(count, 3) if abs(each - passes.current) >= 3), True)
        order.append(passes.current)
    assert sorted(order) == list(range(count))
    assert max(abs(after - before) for before, after in pairwise(order)) <= 10


@pytest.mark.parametrize(("width_m", "roads"), [(3, 4), (2.9, 3), (3.7, 4), (0.3, 1)])
def test_a_pass_is_a_whole_number_of_roads(width_m, roads):
    assert pass_width_m(settings({"field.working_width_m": width_m})) == pytest.approx(roads * 0.76)


def test_a_small_slide_is_taken_for_none_and_a_large_one_is_believed():
    assert likely_slide(0.002, 0.004) == pytest.approx((0, 0.0015), abs=0.0005)
    assert likely_slide(0.02, 0.004) == pytest.approx((0.02, 0.004), abs=0.0005)


def test_the_passes_file_is_read_back_or_refused_with_the_way_out(tmp_path):
    file, chosen = tmp_path / "north.passes.json", settings(FIELD)
    (saved := Passes(width_m=3.04, leftward=-1, current=3, worked={0})).save(file)
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes() + b"\r\n")
    assert Passes.begin(chosen, file) == saved
    with pytest.raises(SetupError, match=r"3\.04 m apart.*1\.52 m"):
        Passes.begin(settings(), file)
    file.write_text('{"width_m": 3.04, "leftw')
    with pytest.raises(SetupError, match=r"damaged.*delete it"):
        Passes.begin(chosen, file)
    with pytest.raises(StorageError, match="cannot write"):
        saved.save(file / "below")


@pytest.mark.parametrize(("changes", "lacking"), [({}, "headland_m"), ({"field.headland_m": 9}, "passes")])
def test_turning_needs_the_fields_measurements(changes, lacking):
    with pytest.raises(SetupError, match=f"set field.{lacking}"):
        Mission(Navigator(settings({"field.turns": "auto"} | changes), PoseHistory()))


@pytest.mark.parametrize("name", ["../north", "a\\b", ".hidden", "", "two\nlines"])
def test_a_fields_name_must_be_fit_for_a_file(name):
    with pytest.raises(InputError, match=r"field\.name"):
        settings({"field.name": name})
