"""The entry point. Commands import what they need when they run, so that a machine starts quickly and without torch."""

import sys

import typer

from fieldbot_core.errors import InputError
from fieldbot_tools.cli import bench, bundles, calibrate, desk, doctor, driving, models, reference, training

app = typer.Typer(
    help="Steer between crop rows and pick up mulch film.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (
    *(driving.run, driving.replay, driving.sim, driving.export),
    *(doctor.doctor, desk.inspect, desk.compare, desk.tune, desk.label),
    *(training.train, models.predict, models.cutouts, reference.settings),
):
    app.command()(command)
app.command("eval")(models.evaluate)
for name, group in {"calibrate": calibrate, "models": bundles, "bench": bench}.items():
    app.add_typer(group.app, name=name)

_TRAINING = "torch torchvision timm accelerate onnx onnxscript safetensors faster_coco_eval transformers"
_EXTRAS = dict.fromkeys(_TRAINING.split(), "train") | {"distributed": "tune"}
"""By package."""


def main() -> None:
    try:
        app(prog_name="fieldbot")
    except (InputError, OSError) as error:
        _refuse(str(error))
    except ModuleNotFoundError as error:
        if error.name not in _EXTRAS:
            raise
        _refuse(f"this needs {error.name}; in Fieldbot's checkout, run: pip install '.[{_EXTRAS[error.name]}]'")


def _refuse(message: str) -> None:
    print(f"Error: {message}", file=sys.stderr)
    sys.exit(2)
