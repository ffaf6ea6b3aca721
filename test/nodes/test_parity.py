"""The nodes and replay run one graph, so one recording must give both the same results."""

import json
import subprocess
import sys

import pytest
from rosbags.highlevel import AnyReader

from fieldbot_machine.ros.incoming import seconds
from fieldbot_tools.replay import replay
from fieldbot_tools.simulation import simulate

from support import copy_bag, rows, settings


def targets(folder):
    """When each was heard, and the time of its pick. On a busy computer the nodes' are heard later."""
    with AnyReader([folder / "run.mcap"]) as bag:
        messages = list(bag.messages([each for each in bag.connections if each.topic == "/planned/target"]))
        picks_s = [seconds(bag.deserialize(raw, kind.msgtype).header.stamp) for kind, _, raw in messages]
    return [heard_ns / 1e9 for _, heard_ns, _ in messages], picks_s


def column(file, name):
    return [float(row[name]) for row in rows(file)]


def test_a_moving_recording_with_a_fault_gives_the_same_lanes_picks_and_stops(tmp_path):
    sim, bag, local, nodes = (tmp_path / name for name in ("sim", "bag", "local", "nodes"))
    simulate(settings({"sim.length_m": 12, "sim.film_per_m2": 3, "steering.speed_m_s": 1.5}), sim, True, brief=True)
    # The nodes hear of a stop or a start one step of the clock later, so no pick may fall on either.
    copy_bag(sim / "sensors", bag, lambda topic, after_s: not (topic.startswith("/front/") and 4.9 < after_s < 6.1))
    here = replay(bag, local, settings(config=sim / "config.yaml"))
    options = ["--bag", bag, "--config", sim / "config.yaml", "--out", nodes]
    subprocess.run([sys.executable, "-m", "fieldbot_tools", "run", "replay", *options], check=True, timeout=300)
    there = json.loads((nodes / "summary.json").read_text())

    causes, stamps_s = ([stop[key] for stop in here["stops"]] for key in ("cause", "stamp_s"))
    assert [stop["cause"] for stop in there["stops"]] == causes
    assert [stop["stamp_s"] for stop in there["stops"]] == pytest.approx(stamps_s, abs=0.05)
    stopped_s = stamps_s[causes.index("silent")]
    assert len(column(local / "lane.csv", "offset_m")) > 30
    for file, name in (("lane.csv", "offset_m"), ("lane.csv", "stamp_s"), ("film.csv", "x_m"), ("film.csv", "y_m")):
        assert column(nodes / file, name) == pytest.approx(column(local / file, name), abs=0.001)
    states = [row["state"] for row in rows(local / "film.csv")]
    assert states == [row["state"] for row in rows(nodes / "film.csv")]
    assert {"picked", "inhibited"} <= set(states)
    heard_s, picks_s = targets(local)
    assert targets(nodes)[1] == pytest.approx(picks_s, abs=0.05)
    assert not [stamp_s for stamp_s in heard_s if stopped_s < stamp_s < stopped_s + 0.4]
