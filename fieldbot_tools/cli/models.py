"""Commands that use a trained model."""

import json
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, Literal

import typer

from fieldbot_core.errors import InputError
from fieldbot_perception.bundle import load_bundle
from fieldbot_tools.cli.options import AsJson, Backend, LabelMap, Model, Out, Overwrite, class_map_from
from fieldbot_tools.reports.console import print_figures, say
from fieldbot_tools.reports.folder import new_results

MinScore = Annotated[float | None, typer.Option(min=0, max=1, help="For a detector. Default: the bundle's threshold.")]


def predict(
    model: Model,
    path: Annotated[Path, typer.Argument(help="A picture or a folder of pictures.")],
    out: Out,
    min_score: MinScore = None,
    backend: Backend = "auto",
    overwrite: Overwrite = False,
) -> None:
    """Write masks or boxes for pictures, with overlays."""
    from fieldbot_core.pictures import list_pictures
    from fieldbot_tools.prediction import PREDICTION_FILES, check_names, predict_boxes, predict_masks

    task, pictures = load_bundle(model).manifest.task, list_pictures(path)
    check_names(pictures)
    with new_results(out, overwrite, PREDICTION_FILES[task], [path]) as draft:
        problems = (
            predict_masks(model, pictures, draft, backend)
            if task == "road"
            else predict_boxes(model, pictures, draft, min_score, backend)
        )
        if len(problems) == len(pictures):
            raise InputError(f"no picture could be read: {'; '.join(problems[:5])}")
    say(f"{len(pictures) - len(problems)} pictures written to {out}")
    if problems:
        raise InputError(f"{len(problems)} left out: {'; '.join(problems[:5])}")


def evaluate(
    model: Model,
    data: Annotated[list[Path], typer.Argument(help="Labelled sets; several are scored as one.")],
    out: Annotated[Path | None, typer.Option(help="Also write scores.json, plots and the worst mistakes here.")] = None,
    split: Annotated[
        Literal["train", "val", "test", "all"], typer.Option(help="The part to score, of a set that has parts.")
    ] = "val",
    mapping: LabelMap = None,
    long_side: Annotated[int | None, typer.Option(min=16, max=8000, help="First scale each picture to this.")] = None,
    negative: Annotated[bool, typer.Option("--negative", help="DATA is plain pictures with nothing to find.")] = False,
    min_score: MinScore = None,
    backend: Backend = "auto",
    against: Annotated[str | None, typer.Option(help="Another model: also give the difference, and its noise.")] = None,
    grid: Annotated[bool, typer.Option("--grid", help="Score a grid of suppression thresholds.")] = False,
    feature_maps: Annotated[bool, typer.Option("--feature-maps", help="Draw a Faster R-CNN's feature maps.")] = False,
    as_json: AsJson = False,
    overwrite: Overwrite = False,
) -> None:
    """Score a model on labelled pictures."""
    from fieldbot_tools.evaluation import EVALUATION_FILES, evaluate_model

    if feature_maps and out is None:
        raise InputError("--feature-maps needs --out")
    names = EVALUATION_FILES[load_bundle(model).manifest.task] + (("feature_maps",) if feature_maps else ())
    with new_results(out, overwrite, names, data) if out else nullcontext() as draft:
        scores = evaluate_model(
            model,
            data,
            draft,
            split=None if split == "all" else split,
            class_map=class_map_from(mapping),
            long_side=long_side,
            backend=backend,
            negative=negative,
            min_score=min_score,
            against=against,
            grid=grid,
            feature_maps=feature_maps,
        )
        if draft:
            (draft / "scores.json").write_text(json.dumps(scores, indent=2) + "\n")
    if as_json:
        print(json.dumps(scores))
    else:
        print_figures(scores)


def cutouts(
    data: Annotated[list[Path], typer.Argument(help="Labelled sets; their validation part, if they have one.")],
    out: Out,
    label: Annotated[str, typer.Option(help="What to cut out.")] = "person",
    overwrite: Overwrite = False,
) -> None:
    """Cut out the labelled objects that lie wholly in their pictures, as PNG files for `sim.people_photos`."""
    from fieldbot_core.pictures import write_picture
    from fieldbot_learn.datasets import read_box_set
    from fieldbot_learn.training.outlines import cut_out

    with new_results(out, overwrite, ["cutout-*.png"], data) as draft:
        samples = [sample for folder in data for sample in read_box_set(folder, [label], split="val")]
        sprites = cut_out(samples, 0, whole=True)
        for index, sprite in enumerate(sprites):
            write_picture(draft / f"cutout-{index:04d}.png", sprite)
    say(f"{len(sprites)} cut-outs written to {out}")
