"""For test_every_setting.py: what the settings of a whole field act on."""

from fieldbot_core.poses import Pose
from fieldbot_core.position import Anchor
from fieldbot_nav.field.following import turning_speed_m_s
from fieldbot_nav.field.headland import Ending, Headland
from fieldbot_nav.field.passes import Passes
from fieldbot_nav.field.reckoning import Reckoner
from fieldbot_nav.field.row_ends import Edge
from fieldbot_nav.field.whereabouts import Whereabouts
from fieldbot_sim.gnss import Gnss
from fieldbot_sim.scenarios import field_of, simulated_settings

TURNING = {"field.turns": "auto", "field.passes": 4, "field.headland_m": 15, "field.side_margin_m": 6}
TURNING |= {"steering.speed_m_s": 2, "field.working_width_m": 3}
OTHER_VALUES = {
    "field.turns": "driver",
    "field.side": "right",
    "field.side_margin_m": 0.0,
    "field.passes": 1,
    "sim.gnss.kind": "plain",
    "sim.gnss.height_m": 1,
    "sim.gnss.jumps_per_min": 20,
    "sim.headland_m": 9,
}


def planning(chosen):
    """What is to follow a pass, and how sure of its line the machine would be after a blind drive."""
    sequel = Headland(chosen, None).sequel(Ending(Edge(0, 0, 0)), Passes.begin(chosen, None))
    reckoner = Reckoner(chosen, Pose(0))
    for step in (1, 2):
        reckoner.advance(Pose(step, 9 * step, 9))
    return sequel, reckoner.aside_sd_m, turning_speed_m_s(chosen)


def starting_without_rows(chosen):
    where = Whereabouts(chosen, None)
    where.add_anchor(Anchor(0, Pose(0), 44.3, 86.05, 0.02, 0.03))
    where.advance(Pose(0))
    return where.nearest_pass(None)


def laying_out(chosen):
    return field_of(simulated_settings(chosen))[0]


def receiving(chosen):
    gnss = Gnss(chosen.sim.gnss, chosen.gnss, seed=0)
    return [gnss.step(Pose(step / 5, step / 5)) for step in range(1500)]
