"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from fieldbot_core.config import load_settings
from fieldbot_core.errors import InputError
from fieldbot_core.model_settings import BackendName
from fieldbot_core.schema import parse_assignments
from fieldbot_core.settings import Settings

Out = Annotated[Path, typer.Option(help="The folder for the results.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace earlier results there.")]
Config = Annotated[Path | None, typer.Option(help="A YAML file of settings.")]
Assignments = Annotated[
    list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="Overrides one setting; repeatable.")
]
LabelMap = Annotated[
    list[str] | None,
    typer.Option(
        "--map", metavar="LABEL=CLASS", help="Count a label as a class, `ignore` or `background`; repeatable."
    ),
]
Source = Annotated[Path, typer.Argument(metavar="INPUT", help="A bag, a video, a picture or a folder of pictures.")]
CameraName = Annotated[str, typer.Option(help="front, down, or a name from the setting `cameras`.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Backend = Annotated[BackendName, typer.Option(help="What runs the model.")]
Model = Annotated[str, typer.Argument(help="A shipped model's name, or a bundle's folder.")]


def settings_from(config: Path | None, assignments: list[str] | None) -> Settings:
    return load_settings(config, parse_assignments(assignments or []))


def class_map_from(pairs: list[str] | None) -> dict[str, list[str]]:
    class_map: dict[str, list[str]] = {}
    for pair in pairs or []:
        label, _, name = pair.rpartition("=")
        if not label:
            raise InputError(f"--map {pair} must have the form LABEL=CLASS")
        class_map.setdefault(name.strip(), []).append(label.strip())
    return class_map
