"""Which drivers a profile has, and their topics. A driver's own code is imported only where it is set."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from fieldbot_core.config import changed
from fieldbot_core.driver_settings import BaseSettings, RelaySettings
from fieldbot_core.errors import InputError
from fieldbot_core.jobs import Job, of_kind
from fieldbot_core.settings import Settings
from fieldbot_core.values import Drive, Valves
from fieldbot_machine import topics
from fieldbot_machine.drivers.values import Joints
from fieldbot_machine.graph import Input, Stage, Surroundings, Timer, Topic, Wiring
from fieldbot_nav.safety.gate import BASE, RELAYS
from fieldbot_nav.safety.inputs import Source

COMMAND = Topic("gate/drive", Drive)
"""As `cmd_vel`, but always stamped."""
VALVES, VALVE_PULSES = Topic("pick/valves", Valves), Topic("pick/valve_trajectory", Valves)
JOINTS = Topic("joint_states", Joints)
OPTIONAL_TOPICS = (VALVE_PULSES.name, JOINTS.name)
"""`topics.*` may name them even where these settings leave them out."""
_WATCH_S = 0.05
Make = Callable[[Surroundings], Stage]


def without_drivers(settings: Settings) -> Settings:
    """For whatever must not reach a real machine: replay, the simulator and the benchmarks."""
    return settings.model_copy(update={"base": BaseSettings(), "relays": RelaySettings()})


def driver_sources(jobs: Sequence[Job], settings: Settings) -> list[Source]:
    """The drivers that these jobs and settings call for, as the gate watches them."""
    base, sources = settings.base, []
    if base.driver == "agopengps":
        sources.append(Source(BASE, nodes=(BASE,)))
    elif base.steering_joints and of_kind(jobs, "road"):
        sources.append(Source(BASE, nodes=(BASE,), topics=(JOINTS.name,)))
    if settings.relays.address and of_kind(jobs, "film"):
        sources.append(Source(RELAYS, nodes=(RELAYS,)))
    return sources


def drivers(jobs: Sequence[Job], settings: Settings) -> Iterator[Wiring]:
    for source in driver_sources(jobs, settings):
        if source.name == RELAYS:
            wiring = _relays(settings)
        elif settings.vehicle.kind != "ackermann":
            raise InputError("settings: a base that reports its wheel angle needs vehicle.kind: ackermann")
        else:
            wiring = _board(bool(of_kind(jobs, "road")), settings) if settings.base.assisted else _ros_base()
        yield replace(wiring, make=partial(_on_a_machine, wiring.make), alone=True)


def to_drivers(jobs: Sequence[Job], settings: Settings) -> list[Topic]:
    """What the gate sends for them alone."""
    steered = [COMMAND] if any(source.name == BASE for source in driver_sources(jobs, settings)) else []
    return [*steered, VALVE_PULSES] if VALVE_PULSES.name in settings.topics and of_kind(jobs, "film") else steered


def with_link_delay(make: Make, around: Surroundings) -> Stage:
    """To the planner, the link is part of the valves' delay."""
    settings = around.settings
    if settings.relays.address:
        settings = changed(settings, "suction", valve_delay_s=settings.suction.valve_delay_s + settings.relays.delay_s)
    return make(replace(around, settings=settings))


def _on_a_machine(make: Make, around: Surroundings) -> Stage:
    if around.folder:
        raise InputError("no driver runs in a replay or a simulation")
    return make(around)


def _board(steers: bool, settings: Settings) -> Wiring:
    from fieldbot_machine.drivers.agopengps import LISTEN_S, SEND_S, BoardStage

    inputs = [Input(topics.ENGAGED, BoardStage.add_engaged), Input(COMMAND, BoardStage.add_command)]
    inputs.append(Input(topics.ADJUSTMENT, BoardStage.adjust))
    outputs = topics.requests(BASE)
    if settings.base.odometry:
        outputs += [topics.ODOM, topics.FIX]
    else:
        inputs.append(Input(topics.ODOM, BoardStage.add_pose, needed=True))
    timers = [Timer(LISTEN_S, BoardStage.listen), Timer(SEND_S, BoardStage.tick, steady=True)]
    return Wiring(BASE, partial(BoardStage, steers), inputs, outputs, timers)


def _ros_base() -> Wiring:
    from fieldbot_machine.drivers.ros_base import RosBaseStage

    inputs = [
        Input(topics.ENGAGED, RosBaseStage.add_engaged),
        Input(COMMAND, RosBaseStage.add_command),
        Input(topics.ODOM, RosBaseStage.add_pose),
        Input(JOINTS, RosBaseStage.add_joints, needed=True),
    ]
    return Wiring(BASE, RosBaseStage, inputs, topics.requests(BASE), [Timer(_WATCH_S, RosBaseStage.tick)])


def _relays(settings: Settings) -> Wiring:
    from fieldbot_machine.drivers.relays import TICK_S, RelayStage

    if settings.pickup.tool != "suction":
        raise InputError("settings: relays.address is for valves, so it needs pickup.tool: suction")
    inputs = [Input(topics.ENGAGED, RelayStage.add_engaged), Input(VALVES, RelayStage.add_valves)]
    return Wiring(RELAYS, RelayStage, inputs, topics.requests(RELAYS), [Timer(TICK_S, RelayStage.tick, steady=True)])
