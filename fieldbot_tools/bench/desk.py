"""Times `replay`, `predict` and `sim` as a user runs them: each as a command of its own, by the wall clock."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import cv2

from fieldbot_core.camera import Camera
from fieldbot_core.config import changed, save_settings
from fieldbot_core.errors import InputError
from fieldbot_core.lens import Lens
from fieldbot_core.pictures import list_pictures, read_picture, write_picture
from fieldbot_core.poses import Pose
from fieldbot_core.settings import Settings
from fieldbot_core.values import Pixels
from fieldbot_sim import scenarios
from fieldbot_sim.flaws import Flaws
from fieldbot_sim.renderer import Renderer
from fieldbot_tools.threads import many_pictures

_SIZE, _HFOV_DEG, _MOST_DRAWN = (1280, 720), 70.0, 30
_LARGER = 10


def measure_desk(settings: Settings, source: Path | None, count: int, rounds: int) -> dict[str, float]:
    """A further picture costs the difference between `count` and ten times as many. Each time is the rounds' least."""
    driving = changed(changed(settings, "sim", scenario="seedlings"), "replay", video=False)
    pictures: Iterator[Pixels]
    if source:
        pictures = (cv2.resize(read_picture(file), _SIZE) for file in list_pictures(source)[: _LARGER * count])
    else:
        settings = changed(scenarios.simulated_settings(settings), "front", calibration=None, hfov_deg=_HFOV_DEG)
        pictures = _drawn(changed(settings, "sim", scenario="seedlings"), min(_LARGER * count, _MOST_DRAWN))
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        few, many = _write_sets(pictures, count, folder)
        save_settings(settings, folder / "replay.yaml")
        save_settings(driving, folder / "sim.yaml")
        decode_ms = min(_decoding_ms(list_pictures(many)) for _ in range(rounds))
        figures = {"decode_ms": decode_ms}
        for name, *words in (("replay", "--config", str(folder / "replay.yaml")), ("predict", "road")):
            few_s, many_s = (_command_s([name, *words, str(each)], rounds, folder)[0] for each in (few, many))
            further_ms = 1000 * (many_s - few_s) / ((_LARGER - 1) * count)
            figures |= {f"{name}_ms": further_ms, f"{name}_decodes": further_ms / decode_ms}
        sim_s, out = _command_s(["sim", "seedlings", "--config", str(folder / "sim.yaml")], rounds, folder)
        simulated_s = json.loads((out / "summary.json").read_text())["frames"] / driving.sim.camera_hz
    figures |= {"sim_s": sim_s, "sim_real_times": simulated_s / sim_s}
    return {name: round(value, 2) for name, value in figures.items()}


def _drawn(settings: Settings, count: int) -> Iterator[Pixels]:
    mount = scenarios.simulated_camera("front", settings.front).base_from_optical
    camera, speed_m_s = Camera(Lens.from_field_of_view(_SIZE, _HFOV_DEG), mount), settings.steering.speed_m_s
    renderer, flaws = Renderer(camera, *scenarios.field_of(settings), settings.sim.seed), Flaws(camera, settings.sim)
    for index in range(count):
        pose = Pose(0, speed_m_s * index / settings.replay.fps, scenarios.first_line_m(settings), 0, speed_m_s)
        yield flaws(renderer.render(pose), pose)


def _write_sets(pictures: Iterator[Pixels], count: int, folder: Path) -> tuple[Path, Path]:
    """Where the pictures run out, they start again."""
    files: list[Path] = []
    for pixels in pictures:
        files.append(folder / "pictures" / f"{len(files)}.jpg")
        write_picture(files[-1], pixels)
    few, many = folder / "few", folder / "many"
    for each, length in ((few, count), (many, _LARGER * count)):
        each.mkdir()
        for index in range(length):
            (each / f"{index}.jpg").hardlink_to(files[index % len(files)])
    return few, many


def _decoding_ms(files: list[Path]) -> float:
    """At its best: with memory that is used again."""
    with many_pictures():
        started_s = time.perf_counter()
        for file in files:
            cv2.imread(str(file))
        return 1000 * (time.perf_counter() - started_s) / len(files)


def _command_s(words: list[str], rounds: int, folder: Path) -> tuple[float, Path]:
    """Also returns the last round's results."""
    times_s = []
    for _ in range(rounds):
        out, started_s = Path(tempfile.mkdtemp(dir=folder)), time.perf_counter()
        command = [sys.executable, "-m", "fieldbot_tools", *words, "--out", str(out)]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode:
            raise InputError(f"fieldbot {words[0]} failed: {done.stderr.strip().removeprefix('Error: ')}")
        times_s.append(time.perf_counter() - started_s)
    return min(times_s), out
