"""Fine-tunes a model on what recordings teach, and keeps the result if it is better."""

import tempfile
from pathlib import Path

from fieldbot_core.errors import InputError
from fieldbot_core.pictures import write_picture
from fieldbot_learn.training.recipe import Recipe, fine_tuning_recipe
from fieldbot_perception.bundle import INT8_FILE, MANIFEST_FILE, MODEL_FILE, Manifest, load_bundle, write_bundle
from fieldbot_perception.detector import at_score
from fieldbot_tools.adaptation.film_lesson import film_lesson
from fieldbot_tools.adaptation.lesson import Lesson, Request
from fieldbot_tools.adaptation.road_lesson import road_lesson
from fieldbot_tools.reports.console import print_table, say
from fieldbot_tools.reports.folder import check_results, new_results
from fieldbot_tools.training import BUNDLE, train_stages

SHEET_FILE = "taught.jpg"
_FILES = (MANIFEST_FILE, MODEL_FILE, INT8_FILE, SHEET_FILE)


def adapt_into(out: Path, overwrite: bool, request: Request) -> bool:
    """Whether it wrote a bundle."""
    start = load_bundle(request.model)
    kind, inputs = _kind_of(start.manifest, request), [*request.sources, start.folder]
    if out.resolve() == start.folder.resolve():
        raise InputError(f"the new bundle would replace {request.model}; choose another folder")
    check_results(out, overwrite, _FILES, inputs)
    with tempfile.TemporaryDirectory(prefix="fieldbot-adapt-") as scratch:
        lesson = (road_lesson if kind == "road" else film_lesson)(request, start.manifest, Path(scratch))
        say(*lesson.notes)
        before, run = lesson.score(request.model), Path(scratch, "run")
        train_stages(run, _recipe(request, kind, lesson), resume=False, workers=0)
        after, adapted = lesson.score(str(run / BUNDLE)), load_bundle(run / BUNDLE)
        shortfall = lesson.shortfall(before, after)
        calibrated = None if shortfall else lesson.calibrate(str(run / BUNDLE), before)
    columns, thresholds = {"before": before, "after": after}, adapted.manifest.thresholds
    if calibrated:
        thresholds = at_score(thresholds, calibrated[0])
        columns[f"after, at the new threshold {thresholds.score:g}"] = calibrated[1]
    print_table([{"on the end": row} | {when: f"{each[row]:.3f}" for when, each in columns.items()} for row in before])
    if shortfall:
        say(f"No bundle was written, since {shortfall}. Keep {request.model}.")
        return False
    scores = {
        f"the recordings' ends, {when}": {name: round(value, 4) for name, value in each.items()}
        for when, each in columns.items()
    }
    manifest = adapted.manifest.model_copy(update={"scores": scores, "thresholds": thresholds})
    with new_results(out, overwrite, _FILES, inputs) as draft:
        write_bundle(adapted.model, manifest, draft, adapted.int8)
        write_picture(draft / SHEET_FILE, lesson.sheet)
    say(f"Check what it was taught in {out / SHEET_FILE}, and then set {kind}.model to {out}")
    return True


def _kind_of(manifest: Manifest, request: Request) -> str:
    is_film = manifest.network == "small" and manifest.classes == ["film"]
    if manifest.architecture is None or not (manifest.task == "road" or is_film):
        raise InputError(
            f"{request.model} cannot learn without labels, as only `road`, `film` and bundles trained like them can; "
            "use `fieldbot label` and `fieldbot train --from`"
        )
    if not is_film and (request.camera or request.is_clean):
        raise InputError("--camera and --clean are for a film model")
    return "film" if is_film else "road"


def _recipe(request: Request, kind: str, lesson: Lesson) -> Recipe:
    changes = {"start_from": request.model, "seed": request.seed} | lesson.changes
    return fine_tuning_recipe(request.model, changes, f"adapt-{kind}").model_copy(update={"changed": []})
