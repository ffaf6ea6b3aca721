"""A training run from its recipe to a scored bundle."""

import csv
import shutil
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from accelerate import PartialState

from fieldbot_core.errors import InputError
from fieldbot_core.schema import Tree, flatten, write_tree
from fieldbot_learn.generated.sets import write_generated_sets
from fieldbot_learn.training.catalogue import data_folder
from fieldbot_learn.training.checkpoints import History
from fieldbot_learn.training.export import export_bundle
from fieldbot_learn.training.hardware import is_cpu_only
from fieldbot_learn.training.loop import BEST, LAST, fit
from fieldbot_learn.training.origin import origin_of
from fieldbot_learn.training.quantising import quantised
from fieldbot_learn.training.recipe import Recipe, load_recipe
from fieldbot_learn.training.sources import BoxSources, MaskSources
from fieldbot_learn.training.task import TrainingTask
from fieldbot_learn.training.tasks import make_task
from fieldbot_perception.bundle import Origin, load_bundle, write_bundle
from fieldbot_tools.evaluation import evaluate_model, main_score
from fieldbot_tools.reports import plots
from fieldbot_tools.reports.console import print_figures, print_table

RECIPE_FILE, BUNDLE = "recipe.yaml", "bundle"


def train_into(run: Path, recipe: Recipe, resume: bool, workers: int) -> None:
    task, difference = train_stages(run, recipe, resume, workers)
    if PartialState().is_main_process:
        _finish(run, recipe.staged()[-1].model_copy(update={"start_from": recipe.start_from}), task, difference)


def train_stages(run: Path, recipe: Recipe, resume: bool, workers: int) -> tuple[TrainingTask, float]:
    """Each stage trains in the run folder itself. The files of one that has ended move to `stage-N`."""
    processes, stages = PartialState(cpu=is_cpu_only()), recipe.staged()
    for path in (path for stage in stages for source in (*stage.train, *stage.test) for path in source.paths):
        data_folder(path)
    _check_folder(run, recipe, resume)
    origin = origin_of(recipe)
    processes.wait_for_everyone()
    if processes.is_main_process:
        run.mkdir(parents=True, exist_ok=True)
        write_tree(recipe.model_dump(mode="json"), run / RECIPE_FILE)
    start = recipe.start_from
    for number, stage in enumerate(stages[:-1], 1):
        folder = run / f"stage-{number}"
        if not folder.exists():
            _train_stage(run, stage.model_copy(update={"start_from": start}), origin, workers)
            if processes.is_main_process:
                _put_away(run, folder)
            processes.wait_for_everyone()
        start = str(folder / BUNDLE)
    task, difference = _train_stage(run, stages[-1].model_copy(update={"start_from": start}), origin, workers)
    if processes.is_main_process and (recipe.task == "road" or recipe.eight_bits):
        _add_int8(run / BUNDLE, task)
    return task, difference


def _train_stage(run: Path, stage: Recipe, origin: Origin, workers: int) -> tuple[TrainingTask, float]:
    """Leaves a bundle in the run folder. Also returns how far that is from torch."""
    processes = PartialState()
    if processes.is_main_process:
        write_generated_sets(stage, run, workers)
    processes.wait_for_everyone()
    task = make_task(stage, run)
    fit(task, stage, run, workers, partial(_write_curves, run, task.metric))
    return task, export_bundle(task, stage, origin, run / BUNDLE) if processes.is_main_process else 0.0


def _put_away(run: Path, folder: Path) -> None:
    """The folder appears whole or not at all, since it marks the stage as done."""
    draft = folder.with_suffix(".draft")
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir()
    for pattern in (LAST, BEST, BUNDLE, "curves.*", "mined-*.npy", "step-1.safetensors"):
        for file in list(run.glob(pattern)):
            file.rename(draft / file.name)
    draft.rename(folder)


def _finish(run: Path, recipe: Recipe, task: TrainingTask, difference: float) -> None:
    bundle = run / BUNDLE
    scores = {
        source.name: {
            name: round(value, 4)
            for name, value in flatten(
                evaluate_model(str(bundle), [data_folder(source.path)], negative=source.negative)
            ).items()
        }
        for source in recipe.test
    }
    exported = load_bundle(bundle)
    write_bundle(exported.model, exported.manifest.model_copy(update={"scores": scores}), bundle, exported.int8)
    if recipe.start_from:
        _print_before_and_after(recipe, task, run)
    print_figures(scores | {"difference from torch": f"{difference:.1e}", "bundle": bundle})


def _add_int8(folder: Path, task: TrainingTask) -> None:
    try:
        bundle = quantised(load_bundle(folder), task.held_out)
    except InputError as error:
        print(f"The bundle gets no eight-bit copy: {error}.")
    else:
        write_bundle(bundle.model, bundle.manifest, folder, bundle.int8)


def _print_before_and_after(recipe: Recipe, task: TrainingTask, run: Path) -> None:
    """The held-out pictures chose the checkpoint, so only a test set is a blind score."""
    sources = (MaskSources if recipe.task == "road" else BoxSources)(recipe, run)
    sets = {"held out": task.held_out} | {
        f"test {each.name}": sources.tested(each) for each in recipe.test if not each.negative
    }
    models = {"before": recipe.start_from or "", "after": str(run / BUNDLE)}
    print_table(
        [
            {task.metric: name, "pictures": len(samples)}
            | {when: f"{main_score(model, samples):.3f}" for when, model in models.items()}
            for name, samples in sets.items()
        ]
    )


def _check_folder(run: Path, recipe: Recipe, resume: bool) -> None:
    """A folder without a checkpoint or a bundle, left by a start that failed, is simply used again."""
    if not (run / RECIPE_FILE).exists():
        if run.exists() and any(run.iterdir()):
            raise InputError(f"{run} is not empty and holds no training run; choose another folder")
    elif any((run / name).exists() for name in (LAST, BUNDLE, "stage-1")):
        if not resume:
            raise InputError(f"{run} already holds a run; pass --resume, or choose another folder")
        old, new = (_deciding(each) for each in (load_recipe(str(run / RECIPE_FILE)), recipe))
        if changed := [name for name in new | old if new.get(name) != old.get(name)]:
            raise InputError(
                f"{run} was started with another {changed[0]}; "
                f"resume it with: fieldbot train {run / RECIPE_FILE} --out {run} --resume"
            )


def _deciding(recipe: Recipe) -> Tree:
    """The keys that decide what a run learns."""
    others: dict[str, Any] = dict.fromkeys(("name", "changed", "compile", "in_memory", "threshold", "test"), True)
    return flatten(recipe.model_dump(exclude=others | {"train": {"__all__": {"group", "licence", "kind"}}}))


def _write_curves(run: Path, metric: str, history: History) -> None:
    with (run / "curves.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, list(history[0]))
        writer.writeheader()
        writer.writerows(history)
    epochs, losses, scores = (np.array([row[name] for row in history]) for name in ("epoch", "loss", "score"))
    (run / "curves.png").write_bytes(
        plots.png(plots.curves("epoch", epochs, {"training loss": losses, f"held-out {metric}": scores}))
    )
    print(f"epoch {epochs[-1]}: loss {losses[-1]:.4f}, held-out {metric} {scores[-1]:.4f}", flush=True)
