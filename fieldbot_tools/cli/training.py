"""The command that trains a model."""

from pathlib import Path
from typing import Annotated

import typer

from fieldbot_core.errors import InputError
from fieldbot_perception.training.recipe import Source, load_recipe, recipe_names
from fieldbot_tools.cli.options import Assignments, Out


def train(
    recipe: Annotated[str, typer.Argument(help=f"A YAML file, or one of: {', '.join(recipe_names())}.")],
    out: Out,
    data: Annotated[
        list[Path] | None, typer.Option(help="Train on this set in place of the recipe's; repeatable.")
    ] = None,
    test: Annotated[
        list[Path] | None, typer.Option(help="Score on this set in place of the recipe's; repeatable.")
    ] = None,
    start: Annotated[str | None, typer.Option("--from", help="Fine-tune this shipped model or bundle.")] = None,
    seed: Annotated[int | None, typer.Option(help="Default: the recipe's.")] = None,
    assignments: Assignments = None,
    resume: Annotated[bool, typer.Option("--resume", help="Go on from the last checkpoint in OUT.")] = False,
    workers: Annotated[int, typer.Option(min=0, help="Processes that prepare pictures.")] = 0,
) -> None:
    """Train a model, and export its best checkpoint as the bundle OUT/bundle."""
    chosen = load_recipe(recipe, [*(assignments or []), *[f"seed={seed}"] * (seed is not None)])
    if start:
        chosen = chosen.model_copy(update={"start_from": start})
    if data:
        chosen = chosen.model_copy(update={"train": _sources(data), "test": []})
    if test:
        chosen = chosen.model_copy(update={"test": _sources(test)})
    from fieldbot_tools.training import train_into

    train_into(out, chosen, resume, workers)


def _sources(folders: list[Path]) -> list[Source]:
    if missing := [folder for folder in folders if not folder.is_dir()]:
        raise InputError(f"{missing[0]} is not a folder")
    return [Source(path=str(folder.resolve())) for folder in folders]
