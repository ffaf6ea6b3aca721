"""At the desk, other threads work ahead. That must change no result."""

import json
import threading
from contextlib import closing

import cv2
import numpy as np
import pytest

from fieldbot_core.drawing import draw_mask, draw_road
from fieldbot_core.errors import InputError
from fieldbot_core.pictures import write_picture
from fieldbot_core.values import Mask
from fieldbot_machine.ros import outgoing
from fieldbot_machine.stages.pictures import ModelStage
from fieldbot_sim.scenarios import simulated_settings
from fieldbot_sim.world import World
from fieldbot_tools.recordings.bag_writer import BagWriter
from fieldbot_tools.recordings.opening import open_recording, pictures_at, spread_pictures
from fieldbot_tools.replay import Replay, replay
from fieldbot_tools.runs import Run
from fieldbot_tools.simulation import simulate
from fieldbot_tools.threads import mapped, one_for_each_thread, read_ahead

from support import FRONT_MOUNT, as_options, field_picture, settings


@pytest.fixture
def threads_of_models(monkeypatch):
    threads, take = set(), ModelStage._take
    monkeypatch.setattr(ModelStage, "_take", lambda *given: threads.add(threading.current_thread()) or take(*given))
    return threads


def files(folder, names=("lane.csv", "run.mcap", "summary.json")):
    return [(folder / name).read_bytes() for name in names]


def test_a_simulation_is_the_same_with_and_without_a_second_thread(tmp_path, monkeypatch, threads_of_models):
    chosen = settings({"sim.scenario": "seedlings", "sim.length_m": 0.8, "replay.video": False})
    simulate(chosen, tmp_path / "ahead")
    assert len(threads_of_models - {threading.current_thread()}) == 1
    threads_of_models.clear()
    monkeypatch.setattr(Run, "expect", lambda *_: None)
    monkeypatch.setattr(World, "step", lambda world, _, step=World.step: step(world))
    simulate(chosen, tmp_path / "in_turn")
    assert threads_of_models == {threading.current_thread()}
    assert files(tmp_path / "ahead") == files(tmp_path / "in_turn")


def test_a_replay_is_the_same_as_one_event_at_a_time(tmp_path, threads_of_models):
    for index in range(12):
        write_picture(tmp_path / f"drive/{index}.jpg", field_picture(0.01 * index) * np.uint8(index != 8))
    (tmp_path / "drive/4.jpg").write_bytes(b"damaged")
    chosen = settings(FRONT_MOUNT | {"front.hfov_deg": 70, "replay.fps": 30})
    summary = replay(tmp_path / "drive", tmp_path / "ahead", chosen)
    assert (summary["frames"], summary["skipped"]) == (11, 1)
    assert len(threads_of_models - {threading.current_thread()}) == 1

    (tmp_path / "in_turn").mkdir()
    recording = open_recording(tmp_path / "drive", None, chosen)
    playing = Replay(recording, None, chosen, tmp_path / "in_turn")
    for event in recording.events():
        playing.play(event)
    playing.close("drive", [])
    assert files(tmp_path / "ahead") == files(tmp_path / "in_turn")


@pytest.mark.parametrize("delays_s", [(0, 0, 0), (0.16, 0, 0), (0.15, 0.13, -0.2)])
def test_the_world_tells_when_each_picture_will_arrive(delays_s):
    delays = dict(zip(("sim.camera_delay_s", "front.delay_s", "down.delay_s"), delays_s, strict=True))
    world, told, arrived = World(simulated_settings(settings(delays))), [], []
    for _ in range(22):
        arrived += [(world.now_s, frame) for frame in world.step()]
        told += world.taken
    assert len(arrived) >= 4
    for exposure, (arrived_s, frame) in zip(told, arrived, strict=False):
        assert (exposure.camera, exposure.stamp_s) == (frame.camera, frame.picture.stamp_s)
        assert exposure.read() is frame.picture
        assert exposure.arrives_s == pytest.approx(arrived_s, abs=1e-9)


def test_reading_ahead_is_bounded_and_ends_in_its_own_thread():
    made, threads = [], set()

    def items():
        try:
            while True:
                threads.add(threading.current_thread())
                made.append(len(made))
                yield made[-1]
        finally:
            made.append("closed")
            threads.add(threading.current_thread())

    with read_ahead(items(), 3) as coming:
        assert [next(coming), next(coming)] == [0, 1]
    assert (len(made) <= 6, made[-1]) == (True, "closed")
    assert len(threads - {threading.current_thread()}) == len(threads) == 1


def test_an_error_comes_after_the_results_before_it():
    def checked(number):
        if number == 3:
            raise InputError("the fourth is damaged")
        return number

    for working in (read_ahead((checked(number) for number in range(9)), 5), mapped(checked, range(9))):
        results = []
        with pytest.raises(InputError, match="fourth"), working as coming:
            results.extend(coming)
        assert results == [0, 1, 2]


def test_a_hard_mask_is_drawn_as_a_soft_one():
    soft, hard = field_picture(), field_picture()
    is_road = np.random.default_rng(0).uniform(size=soft.shape[:2]) < 0.5
    is_road[:50] = False
    draw_mask(soft, Mask(0, is_road * np.uint8(255)))
    draw_road(hard, is_road)
    assert np.abs(soft.astype(int) - hard).max() <= 1


def test_the_desks_bench_runs_its_three_commands(fieldbot):
    options = as_options({"sim.length_m": 0.1, "people.enabled": False})
    figures = json.loads(fieldbot("bench", "desk", "--count", 1, "--rounds", 1, "--json", *options))
    assert min(figures["decode_ms"], figures["sim_real_times"]) > 0
    for name in ("replay", "predict"):
        assert figures[f"{name}_decodes"] == pytest.approx(figures[f"{name}_ms"] / figures["decode_ms"], 0.02, 0.02)


@pytest.mark.parametrize("kind", ["pictures", "bag"])
def test_only_wanted_pictures_are_decoded_and_the_next_stands_in_for_a_damaged_one(tmp_path, monkeypatch, kind):
    contents = [cv2.imencode(".png", np.full((8, 8, 3), index, np.uint8))[1].ravel() for index in range(12)]
    contents[4], source = contents[4][:9], tmp_path / kind
    if kind == "bag":
        with closing(BagWriter(source)) as bag:
            for index, content in enumerate(contents):
                message = {"header": outgoing.header(5 + index, "eye"), "format": "png", "data": content}
                bag.write("front/image_raw/compressed", 5 + index, message)
    else:
        source.mkdir()
        for index, content in enumerate(contents):
            (source / f"{index}.png").write_bytes(content.tobytes())
    decoded, decode = [], cv2.imdecode
    monkeypatch.setattr(cv2, "imdecode", lambda *given: decoded.append(1) or decode(*given))
    found = spread_pictures(open_recording(source, None, settings()), 3)
    assert [(number, picture.pixels[0, 0, 0]) for number, picture in found] == [(0, 0), (5, 5), (8, 8)]
    assert len(decoded) == 3


def test_a_videos_chosen_frames_keep_their_numbers_and_stamps(tmp_path):
    video = cv2.VideoWriter(str(tmp_path / "a.mp4"), cv2.VideoWriter.fourcc(*"mp4v"), 10, (64, 48))
    for index in range(12):
        video.write(np.full((48, 64, 3), 20 * index, np.uint8))
    video.release()
    found = pictures_at(open_recording(tmp_path / "a.mp4", None, settings()), [3, 10])
    shown = [(number, round(each.stamp_s * 10), round(each.pixels.mean() / 20)) for number, each in found]
    assert shown == [(3, 3, 3), (10, 10, 10)]


def test_each_thread_keeps_its_own_model_and_none_is_made_in_vain():
    made, got = [], []
    mine = one_for_each_thread(lambda: made.append(object()) or made[-1])
    assert len(made) == 1
    threads = [threading.Thread(target=lambda: got.append((mine(), mine()))) for _ in range(3)]
    for thread in threads:
        thread.start()
        thread.join()
    assert got == [(each, each) for each in made]
