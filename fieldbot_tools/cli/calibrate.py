"""Commands that measure a camera. Each writes OUT/machine.yaml: the given settings with its result."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from fieldbot_core.calibration import write_calibration
from fieldbot_core.camera import Camera, mount_matrix
from fieldbot_core.config import changed, save_settings
from fieldbot_core.errors import InputError
from fieldbot_core.lens import Lens
from fieldbot_core.pictures import write_picture
from fieldbot_core.settings import Mount, Settings
from fieldbot_core.values import Picture
from fieldbot_tools.calibration.grid import with_grid
from fieldbot_tools.cli.options import Assignments, CameraName, Config, Out, Overwrite, Source, settings_from
from fieldbot_tools.recordings.events import Recording
from fieldbot_tools.reports.console import print_figures
from fieldbot_tools.reports.folder import check_file, check_folder, prepare_folder

app = typer.Typer(help="Find a camera's lens, mount and delay.", no_args_is_help=True)
_SETTINGS, _LENS, _GRID = _FILES = ("machine.yaml", "camera.yaml", "grid.jpg")


@app.command()
def board(
    out: Annotated[Path, typer.Option(help="The PDF to write.")],
    paper: Annotated[Literal["a4", "a3", "a2", "a1", "a0"], typer.Option(help="The paper's size.")] = "a3",
    overwrite: Overwrite = False,
) -> None:
    """Write the board to print."""
    from fieldbot_tools.calibration.board import write_board

    check_file(out, overwrite)
    print(f"At full scale a square is {write_board(out, paper):g} m: {out}")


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
    pictures = _pictures(_open(source, camera, settings, out, overwrite), 200)
    found, figures = calibrate_lens(pictures, (int(match[1]), int(match[2])) if match else None, fisheye)
    prepare_folder(out, overwrite, _FILES, [source])
    write_calibration(found, out / _LENS, camera)
    settings = changed(settings, camera, calibration=str((out / _LENS).absolute()))
    _finish(out, settings, {name: getattr(found, name) for name in ("fx", "fy", "cx", "cy")} | figures)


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
    recording = _open(source, camera, settings, out, overwrite)
    picture = next(_pictures(recording, 1))
    known = recording.rigs[camera].lens(picture.size)
    found, figures = mount_from_board(picture, known, square_m, (board_x_m, board_y_m))
    prepare_folder(out, overwrite, (_SETTINGS, _GRID), [source])
    _finish_mount(out, settings, camera, found, figures, picture, known)


@app.command()
def rows(
    source: Source, out: Out, config: Config = None, assignments: Assignments = None, overwrite: Overwrite = False
) -> None:
    """The front camera's height and angles, from a straight drive along rows `lane.row_spacing_m` apart."""
    from fieldbot_perception.segmenter import Segmenter
    from fieldbot_tools.calibration.mount_from_rows import mount_from_rows

    settings = settings_from(config, assignments)
    recording, segmenter = _open(source, "front", settings, out, overwrite), Segmenter(settings.road)
    masks = [segmenter.segment(last := picture) for picture in _pictures(recording, 120)]
    known = recording.rigs["front"].lens(last.size)
    found, figures = mount_from_rows(masks, known, settings)
    prepare_folder(out, overwrite, (_SETTINGS, _GRID), [source])
    _finish_mount(out, settings, "front", found, figures, last, known, settings.lane.row_spacing_m)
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
    recording = _open(source, camera, settings, out, overwrite)
    delay_s, figures = camera_delay(recording.events(), recording.rigs[camera])
    prepare_folder(out, overwrite, (_SETTINGS,), [source])
    _finish(out, changed(settings, camera, delay_s=delay_s), {"delay_s": delay_s} | figures)


def _open(source: Path, camera: str, settings: Settings, out: Path, overwrite: bool) -> Recording:
    """Earlier results are removed only once there are new ones."""
    from fieldbot_tools.recordings.opening import open_cameras

    check_folder(out, overwrite)
    return open_cameras(source, [camera], camera, settings)


def _pictures(recording: Recording, most: int) -> Iterator[Picture]:
    from fieldbot_tools.recordings.opening import spread_pictures

    return (picture for _, picture in spread_pictures(recording, most))


def _finish_mount(
    out: Path,
    settings: Settings,
    camera: str,
    found: Mount,
    figures: dict[str, Any],
    picture: Picture,
    known: Lens,
    across_m: float | None = None,
) -> None:
    found = Mount(**{name: round(value, 3) for name, value in found})
    write_picture(out / _GRID, with_grid(picture.pixels, Camera(known, mount_matrix(found)), across_m))
    _finish(out, changed(settings, camera, mount=found), found.model_dump() | figures | {"grid": out / _GRID})


def _finish(out: Path, settings: Settings, figures: dict[str, Any]) -> None:
    save_settings(settings, out / _SETTINGS, only_given=True)
    print_figures(figures | {"settings": out / _SETTINGS})
