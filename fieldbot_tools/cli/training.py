"""The commands that train a model."""

from pathlib import Path
from typing import Annotated

import typer

from fieldbot_core.errors import InputError
from fieldbot_core.schema import parse_assignments
from fieldbot_learn.datasets import has_test_part, merged
from fieldbot_learn.training.recipe import Source, fine_tuning_recipe, load_recipe, recipe_names, trunk_of
from fieldbot_tools.cli.options import Assignments, Config, LabelMap, Out, Overwrite, class_map_from, settings_from


def train(
    out: Out,
    recipe: Annotated[
        str | None, typer.Argument(help=f"A YAML file, or one of: {', '.join(recipe_names())}. Optional with --from.")
    ] = None,
    data: Annotated[
        list[Path] | None, typer.Option(help="Train on this set in place of the recipe's; repeatable.")
    ] = None,
    test: Annotated[
        list[Path] | None, typer.Option(help="Score on this set in place of the recipe's; repeatable.")
    ] = None,
    start: Annotated[str | None, typer.Option("--from", help="Fine-tune this shipped model or bundle.")] = None,
    mapping: LabelMap = None,
    seed: Annotated[int | None, typer.Option(help="Default: the recipe's.")] = None,
    assignments: Assignments = None,
    resume: Annotated[bool, typer.Option("--resume", help="Go on from the last checkpoint in OUT.")] = False,
    workers: Annotated[int, typer.Option(min=0, help="Processes that prepare pictures.")] = 0,
) -> None:
    """Train a model, and export its best checkpoint as the bundle OUT/bundle."""
    changes = parse_assignments(assignments or [])
    changes |= {name: value for name, value in {"seed": seed, "start_from": start}.items() if value is not None}
    if data:
        changes.setdefault("threshold", None)  # The recipe's suits the recipe's sets.
        changes |= {"train": _sources(data), "test": _sources([folder for folder in data if has_test_part(folder)])}
    if test:
        changes["test"] = _sources(test)
    if recipe:
        chosen = load_recipe(recipe, changes)
        if start and chosen.network == "small":
            chosen = load_recipe(recipe, trunk_of(start) | changes)
    elif start and data:
        chosen = fine_tuning_recipe(start, changes)
    else:
        raise InputError("name a recipe, or give --from MODEL and --data FOLDER")
    chosen = chosen.model_copy(update={"class_map": merged(chosen.class_map, class_map_from(mapping))})
    from fieldbot_tools.training import train_into

    train_into(out, chosen, resume, workers)


def adapt(
    sources: Annotated[list[Path], typer.Argument(metavar="RECORDING...", help="Bags, videos or folders of pictures.")],
    model: Annotated[str, typer.Option(help="road, road-fast, film, or a bundle like one of them.")],
    out: Annotated[Path, typer.Option(help="The folder for the new bundle.")],
    camera: Annotated[str | None, typer.Option(help="For film: a camera's name. Default: down.")] = None,
    clean: Annotated[
        bool, typer.Option("--clean", help="For film: the ground is clean, however much the model finds on it.")
    ] = False,
    seed: Annotated[int, typer.Option(min=0, help="Another seed gives a like model.")] = 0,
    config: Config = None,
    assignments: Assignments = None,
    overwrite: Overwrite = False,
) -> None:
    """Teach a model your field without labels: road from rows driven by hand, film from clean ground.

    If the result is no better on the recordings' ends, nothing is written and the exit status is 1.
    """
    from fieldbot_tools.adaptation.adapting import adapt_into
    from fieldbot_tools.adaptation.lesson import Request

    request = Request(sources, model, settings_from(config, assignments), camera, clean, seed)
    if not adapt_into(out, overwrite, request):
        raise typer.Exit(1)


def _sources(folders: list[Path]) -> list[Source]:
    if missing := [folder for folder in folders if not folder.exists()]:
        raise InputError(f"{missing[0]} does not exist")
    return [Source(path=str(folder.resolve())) for folder in folders]
