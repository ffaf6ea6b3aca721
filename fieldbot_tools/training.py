"""A training run from its recipe to a scored bundle."""

import csv
from functools import partial
from pathlib import Path

import numpy as np
from accelerate import PartialState

from fieldbot_core.errors import InputError
from fieldbot_core.schema import flatten, write_tree
from fieldbot_learn.generated.sets import write_generated_sets
from fieldbot_learn.training.checkpoints import History
from fieldbot_learn.training.export import export_bundle
from fieldbot_learn.training.hardware import is_cpu_only
from fieldbot_learn.training.loop import LAST, fit
from fieldbot_learn.training.quantising import quantised
from fieldbot_learn.training.recipe import Recipe, data_folder, load_recipe
from fieldbot_learn.training.sources import BoxSources, MaskSources
from fieldbot_learn.training.task import TrainingTask
from fieldbot_learn.training.tasks import make_task
from fieldbot_perception.bundle import load_bundle, write_bundle
from fieldbot_tools.evaluation import evaluate_model, main_score
from fieldbot_tools.reports import plots
from fieldbot_tools.reports.console import print_figures, print_table

RECIPE_FILE, BUNDLE = "recipe.yaml", "bundle"


def train_into(run: Path, recipe: Recipe, resume: bool, workers: int) -> None:
    processes = PartialState(cpu=is_cpu_only())
    for source in (*recipe.train, *recipe.test):
        data_folder(source.path)
    _check_folder(run, recipe, resume)
    processes.wait_for_everyone()
    if processes.is_main_process:
        run.mkdir(parents=True, exist_ok=True)
        write_tree(recipe.model_dump(mode="json"), run / RECIPE_FILE)
        write_generated_sets(recipe, run, workers)
    processes.wait_for_everyone()
    task = make_task(recipe, run)
    fit(task, recipe, run, workers, partial(_write_curves, run, task.metric))
    if not processes.is_main_process:
        return
    bundle = run / BUNDLE
    difference = export_bundle(task, recipe, bundle)
    if recipe.task == "road":
        _add_int8(bundle, task)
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
    elif (run / LAST).exists() or (run / BUNDLE).exists():
        if not resume:
            raise InputError(f"{run} already holds a run; pass --resume, or choose another folder")
        old, new = (
            flatten(each.model_dump(exclude={"compile": True, "test": True, "train": {"__all__": {"group"}}}))
            for each in (load_recipe(str(run / RECIPE_FILE)), recipe)
        )
        if changed := [name for name in new | old if new.get(name) != old.get(name)]:
            raise InputError(
                f"{run} was started with another {changed[0]}; "
                f"resume it with: fieldbot train {run / RECIPE_FILE} --out {run} --resume"
            )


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
