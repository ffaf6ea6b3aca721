"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from fieldbot_core.config import load_settings
from fieldbot_core.schema import parse_assignments
from fieldbot_core.settings import Settings

Out = Annotated[Path, typer.Option(help="The folder for the results.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace earlier results in that folder.")]
Config = Annotated[Path | None, typer.Option(help="A YAML file of settings.")]
Assignments = Annotated[
    list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="Overrides one setting; repeatable.")
]
Model = Annotated[str, typer.Argument(help="A shipped model's name, or a bundle's folder.")]


def settings_from(config: Path | None, assignments: list[str] | None) -> Settings:
    return load_settings(config, parse_assignments(assignments or []))
