"""The entry point. Commands import what they need when they run, so that a machine starts quickly and without torch."""

import sys

import typer

from fieldbot_core.errors import InputError
from fieldbot_tools.cli import bench, driving, models, reference, training

app = typer.Typer(
    help="Steer between crop rows and pick up mulch film.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (
    driving.run,
    driving.replay,
    driving.sim,
    driving.export,
    models.predict,
    training.train,
    models.models,
):
    app.command()(command)
app.command("eval")(models.evaluate)
app.command()(reference.settings)
app.add_typer(bench.app, name="bench")

_TRAINING_PACKAGES = (
    "torch",
    "torchvision",
    "timm",
    "accelerate",
    "onnx",
    "onnxscript",
    "safetensors",
    "faster_coco_eval",
)


def main() -> None:
    try:
        app(prog_name="fieldbot")
    except (InputError, OSError) as error:
        _refuse(str(error))
    except ModuleNotFoundError as error:
        if error.name not in _TRAINING_PACKAGES:
            raise
        _refuse(f"this needs {error.name}; in Fieldbot's checkout, run: pip install '.[train]'")


def _refuse(message: str) -> None:
    print(f"Error: {message}", file=sys.stderr)
    sys.exit(2)
