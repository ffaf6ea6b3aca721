"""Commands that use a trained model."""

import json
from pathlib import Path
from typing import Annotated

import typer

from fieldbot_core.errors import InputError
from fieldbot_core.schema import flatten
from fieldbot_perception.bundle import load_bundle, shipped_names
from fieldbot_tools.cli.options import Model, Out, Overwrite
from fieldbot_tools.reports.console import print_figures
from fieldbot_tools.reports.folder import prepare_folder

MinScore = Annotated[float | None, typer.Option(min=0, max=1, help="For a detector. Default: the bundle's threshold.")]


def predict(
    model: Model,
    path: Annotated[Path, typer.Argument(help="A picture or a folder of pictures.")],
    out: Out,
    min_score: MinScore = None,
    overwrite: Overwrite = False,
) -> None:
    """Write masks or boxes for pictures, with overlays."""
    from fieldbot_core.pictures import list_pictures
    from fieldbot_tools.prediction import PREDICTION_FILES, check_names, predict_boxes, predict_masks

    task, pictures = load_bundle(model).manifest.task, list_pictures(path)
    check_names(pictures)
    prepare_folder(out, overwrite, PREDICTION_FILES, [path])
    problems = predict_masks(model, pictures, out) if task == "road" else predict_boxes(model, pictures, out, min_score)
    print(f"{len(pictures) - len(problems)} pictures written to {out}")
    if problems:
        raise InputError(f"{len(problems)} left out: {'; '.join(problems[:5])}")


def evaluate(
    model: Model,
    data: Annotated[Path, typer.Argument(help="A mask folder, or a folder with a COCO annotations.json.")],
    out: Annotated[Path | None, typer.Option(help="Also write scores.json, plots and the worst mistakes here.")] = None,
    negative: Annotated[bool, typer.Option("--negative", help="DATA is plain pictures with nothing to find.")] = False,
    min_score: MinScore = None,
    grid: Annotated[bool, typer.Option("--grid", help="Score a grid of suppression thresholds.")] = False,
    feature_maps: Annotated[bool, typer.Option("--feature-maps", help="Draw a Faster R-CNN's feature maps.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the scores as JSON.")] = False,
    overwrite: Overwrite = False,
) -> None:
    """Score a model on labelled pictures."""
    from fieldbot_tools.evaluation import EVALUATION_FILES, evaluate_model

    if feature_maps and out is None:
        raise InputError("--feature-maps needs --out")
    if out:
        prepare_folder(out, overwrite, EVALUATION_FILES, [data])
    scores = evaluate_model(
        model, data, out, negative=negative, min_score=min_score, grid=grid, feature_maps=feature_maps
    )
    if out:
        (out / "scores.json").write_text(json.dumps(scores, indent=2) + "\n")
    if as_json:
        print(json.dumps(scores))
    else:
        print_figures(scores)


def models() -> None:
    """List the shipped models, with their scores and training data."""
    for name in shipped_names():
        bundle = load_bundle(name)
        manifest = bundle.manifest
        print(
            f"{name}: {manifest.network}, {'x'.join(map(str, manifest.input_size))}, {len(bundle.model) / 1e6:.1f} MB"
        )
        for score, value in flatten(manifest.scores).items():
            print(f"  {score}: {value:g}")
        for source in manifest.training_data:
            print(f"  trained on {source.count} {source.kind} pictures: {source.name}; licence: {source.licence}")
