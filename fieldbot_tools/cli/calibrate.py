"""Commands that measure a camera. Each writes OUT/machine.yaml: the given settings with its result."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from fieldbot_core.calibration import write_calibration
from fieldbot_core.camera import Camera, mount_matrix
from fieldbot_core.config import changed
from fieldbot_core.errors import InputError
from fieldbot_core.lens import Lens
from fieldbot_core.pictures import write_picture
from fieldbot_core.settings import Mount, Settings
from fieldbot_core.values import Picture
from fieldbot_tools.calibration.grid import with_grid
from fieldbot_tools.calibration.guessed_lens import possible_lenses, possible_views_deg, same_rows, widened
from fieldbot_tools.calibration.results import SETTINGS_FILE, Calibration
from fieldbot_tools.cli.options import Assignments, CameraName, Config, Out, Overwrite, Source, settings_from
from fieldbot_tools.recordings.events import Recording
from fieldbot_tools.reports.console import print_figures, say
from fieldbot_tools.reports.folder import new_file

app = typer.Typer(help="Find a camera's lens, mount and delay.", no_args_is_help=True)


@app.command()
def board(
    out: Annotated[Path, typer.Option(help="The PDF to write.")],
    paper: Annotated[Literal["a4", "a3", "a2", "a1", "a0"], typer.Option(help="The paper's size.")] = "a3",
    overwrite: Overwrite = False,
) -> None:
    """Write the board to print."""
    from fieldbot_tools.calibration.board import TITLE, write_board

    with new_file(out, overwrite, TITLE.encode("utf-16-be")) as draft:
        square_m = write_board(draft, paper)
    say(f"At full scale a square is {square_m:g} m: {out}")


@app.command()
def lens(
    source: Source,
    out: Out,
    camera: CameraName = "front",
    chessboard: Annotated[str | None, typer.Option(help="Inner corners of a plain chessboard, such as 9x6.")] = None,
    fisheye: Annotated[bool, typer.Option("--fisheye", help="For a view wider than about 110°.")] = False,
    config: Config = None,
    assignments: Assignments = None,
    overwrite: Overwrite = False,
) -> None:
    """The lens, from a recording of a board that is moved and tilted."""
    from fieldbot_tools.calibration.lens_fit import calibrate_lens

    match = re.fullmatch(r"([3-9]|[1-9][0-9])[x×]([3-9]|[1-9][0-9])", chessboard or "")
    if chessboard and not match:
        raise InputError(f"--chessboard {chessboard} must be the inner corners across and down, such as 9x6")
    settings = changed(settings_from(config, assignments), camera, calibration=None)
    result = Calibration(out, camera, "calibration", overwrite, config)
    pictures = _pictures(_open(source, camera, settings), 200)
    found, figures = calibrate_lens(pictures, (int(match[1]), int(match[2])) if match else None, fisheye)
    settings = changed(settings, camera, calibration=str(result.file.absolute()))
    result.save(settings, lambda draft: write_calibration(found, draft, camera))
    _report(result, {name: getattr(found, name) for name in ("fx", "fy", "cx", "cy")} | figures)


@app.command()
def mount(
    source: Source,
    out: Out,
    square_m: Annotated[float, typer.Option(min=0.005, max=1, help="A printed square's side, as measured.")],
    board_x_m: Annotated[float, typer.Option(min=-50, max=50, help="The board's middle, ahead of the rear axle.")],
    board_y_m: Annotated[float, typer.Option(min=-50, max=50, help="And left of the machine's centre.")] = 0.0,
    camera: CameraName = "front",
    config: Config = None,
    assignments: Assignments = None,
    overwrite: Overwrite = False,
) -> None:
    """The mount, from one picture of the board on the ground, with its top edge forward."""
    from fieldbot_tools.calibration.mount_from_board import mount_from_board

    settings = settings_from(config, assignments)
    result = Calibration(out, camera, "mount", overwrite, config)
    recording = _open(source, camera, settings)
    picture = next(_pictures(recording, 1))
    known = recording.rigs[camera].lens(picture.size)
    others = _other_lenses(settings, camera, known)
    found, figures = mount_from_board(picture, known, square_m, (board_x_m, board_y_m), others)
    _finish_mount(result, settings, camera, found, figures, picture, known)


@app.command()
def rows(
    source: Source, out: Out, config: Config = None, assignments: Assignments = None, overwrite: Overwrite = False
) -> None:
    """The front camera's height and angles, from a straight drive along rows `lane.row_spacing_m` apart."""
    from fieldbot_perception.segmenter import Segmenter
    from fieldbot_tools.calibration.mount_from_rows import mount_from_rows

    settings = settings_from(config, assignments)
    result = Calibration(out, "front", "mount", overwrite, config)
    recording, segmenter = _open(source, "front", settings), Segmenter(settings.road)
    masks = [segmenter.segment(last := picture) for picture in _pictures(recording, 120)]
    known = recording.rigs["front"].lens(last.size)
    found, figures = mount_from_rows(masks, known, settings)
    others = [same_rows(found, known, other) for other in _other_lenses(settings, "front", known)]
    figures = widened(figures, found, others)
    _finish_mount(result, settings, "front", found, figures, last, known, settings.lane.row_spacing_m)
    print(f"The height is for rows {settings.lane.row_spacing_m:g} m apart. Measure x_m and y_m with a tape.")


@app.command()
def delay(
    source: Source,
    out: Out,
    camera: CameraName = "front",
    config: Config = None,
    assignments: Assignments = None,
    overwrite: Overwrite = False,
) -> None:
    """How late the camera's stamps are against odometry, from a bag in which the machine starts, stops and weaves."""
    from fieldbot_tools.calibration.delay import camera_delay

    settings = settings_from(config, assignments)
    result = Calibration(out, camera, "delay_s", overwrite, config)
    recording = _open(source, camera, settings)
    delay_s, figures = camera_delay(recording.events(), recording.rigs[camera])
    result.save(changed(settings, camera, delay_s=delay_s))
    _report(result, {"delay_s": delay_s} | figures)


def _open(source: Path, camera: str, settings: Settings) -> Recording:
    from fieldbot_tools.recordings.opening import open_cameras

    recording = open_cameras(source, [camera], camera, settings)
    say(*recording.notes)
    return recording


def _guessed_view_deg(settings: Settings, camera: str) -> float | None:
    own = settings.camera(camera)
    return None if own.calibration else own.hfov_deg


def _other_lenses(settings: Settings, camera: str, known: Lens) -> list[Lens]:
    hfov_deg = _guessed_view_deg(settings, camera)
    return possible_lenses(known.size, hfov_deg) if hfov_deg else []


def _pictures(recording: Recording, most: int) -> Iterator[Picture]:
    from fieldbot_tools.recordings.opening import spread_pictures

    return (picture for _, picture in spread_pictures(recording, most))


def _finish_mount(
    result: Calibration,
    settings: Settings,
    camera: str,
    found: Mount,
    figures: dict[str, Any],
    picture: Picture,
    known: Lens,
    across_m: float | None = None,
) -> None:
    found = Mount(**{name: round(value, 3) for name, value in found})
    grid = with_grid(picture.pixels, Camera(known, mount_matrix(found)), across_m)
    result.save(changed(settings, camera, mount=found), lambda draft: write_picture(draft, grid))
    _report(result, found.model_dump() | figures | {"grid": result.file})
    if hfov_deg := _guessed_view_deg(settings, camera):
        narrowest, widest = possible_views_deg(hfov_deg)
        say(
            f"The lens is not calibrated, so the errors include that {camera}.hfov_deg may be anything from "
            f"{narrowest:g} to {widest:g}°. They leave out its distortion. `fieldbot calibrate lens` measures both."
        )


def _report(result: Calibration, figures: dict[str, Any]) -> None:
    print_figures(figures | {"settings": result.out / SETTINGS_FILE})
