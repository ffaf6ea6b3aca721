"""Commands that list, add and quantise bundles."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from fieldbot_core.errors import InputError
from fieldbot_core.schema import flatten
from fieldbot_learn.datasets import merged, read_box_set, read_mask_set
from fieldbot_perception.bundle import (
    INT8_FILE,
    MANIFEST_FILE,
    MODEL_FILE,
    Manifest,
    load_bundle,
    shipped_names,
    write_bundle,
)
from fieldbot_tools.cli.options import LabelMap, Out, Overwrite, class_map_from
from fieldbot_tools.reports.console import say
from fieldbot_tools.reports.folder import new_results

app = typer.Typer()
_FILES = (MANIFEST_FILE, MODEL_FILE, INT8_FILE)
_MOST_FROM_A_FOLDER = 200


@app.callback(invoke_without_command=True)
def models(context: typer.Context) -> None:
    """List the shipped models, with their scores and training data; or add one."""
    for name in () if context.invoked_subcommand else shipped_names():
        bundle = load_bundle(name)
        manifest = bundle.manifest
        print(
            f"{name}: {manifest.network}, {'x'.join(map(str, manifest.input_size))}, {len(bundle.model) / 1e6:.1f} MB"
        )
        for score, value in flatten(manifest.scores).items():
            if score.endswith(("ap50", "mean_iou")):
                print(f"  {score}: {value:g}")
        for source in manifest.training_data:
            print(f"  trained on {source.count} {source.kind} pictures: {source.name}; licence: {source.licence}")


@app.command()
def add(
    source: Annotated[str, typer.Argument(help="A YOLO or RT-DETR export (.onnx), or a DETR's hub name or folder.")],
    out: Out,
    like: Annotated[
        str | None, typer.Option(help="Give it this model's classes. Default: its own, or people's for a DETR.")
    ] = None,
    mapping: LabelMap = None,
    names: Annotated[str, typer.Option(help="The classes of a YOLO export that does not state them: a,b,c.")] = "",
    overwrite: Overwrite = False,
) -> None:
    """Make a bundle of a detector from elsewhere."""
    file = Path(source)
    is_yolo = file.suffix.lower() == ".onnx"
    if file.suffix.lower() in (".pt", ".pth", ".pkl"):
        raise InputError(f"{file} is a pickle, which Fieldbot never loads; export it to ONNX")
    if file.resolve() == (out / MODEL_FILE).resolve():
        raise InputError(f"the bundle would replace {file}; choose another folder")
    model = load_bundle(like or "people", "detector").manifest if like or not is_yolo else None
    class_map = merged(model.class_map if model else {}, class_map_from(mapping))
    classes = model.classes if model else [name for name in class_map if name not in ("ignore", "background")]
    with new_results(out, overwrite, _FILES, [file]) as draft:
        if is_yolo:
            from fieldbot_learn.training.yolo_import import import_yolo

            import_yolo(file, [name.strip() for name in names.split(",") if name.strip()], classes, class_map, draft)
        else:
            from fieldbot_learn.training.detr_import import import_detr

            import_detr(source, classes, class_map, draft)
    say(f"{out} has the classes {', '.join(load_bundle(out).manifest.classes)}; its threshold is in {MANIFEST_FILE}")


@app.command()
def quantise(
    model: Annotated[str, typer.Argument(help="A shipped model or a bundle: a road model or a `small` detector.")],
    data: Annotated[
        list[Path],
        typer.Argument(help="Sets like those that it was trained on. A detector needs only folders of pictures."),
    ],
    out: Out,
    overwrite: Overwrite = False,
) -> None:
    """Copy a bundle, with an eight-bit model for the CPU."""
    bundle = load_bundle(model)
    if out.resolve() == bundle.folder.resolve():
        raise InputError(f"the copy would replace {model}; choose another folder")
    from fieldbot_learn.training.quantising import quantised

    with new_results(out, overwrite, _FILES, data) as draft:
        samples = [sample for folder in data for sample in _samples(bundle.manifest, folder)]
        write_bundle(bundle.model, bundle.manifest, draft, quantised(bundle, samples).int8)
    say(f"{out} has an eight-bit copy. The scores in its {MANIFEST_FILE} are those of {model}; run `fieldbot eval`.")


def _samples(manifest: Manifest, folder: Path) -> Sequence[object]:
    if manifest.task == "road":
        return read_mask_set(folder, split="train", class_map=manifest.class_map)
    samples = read_box_set(folder, manifest.classes, negative=True)
    return samples[:: -(-len(samples) // _MOST_FROM_A_FOLDER)]
