"""The entry point. Commands import what they need when they run, so that a machine starts quickly and without torch."""

import atexit
import gc
import signal
import sys
from typing import Annotated

import typer

from fieldbot_core import __version__
from fieldbot_core.errors import InputError
from fieldbot_tools.cli import (
    bench,
    bundles,
    calibrate,
    desk,
    desk_bench,
    doctor,
    driving,
    fields,
    models,
    reference,
    training,
)
from fieldbot_tools.reports.console import printable

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (
    *(driving.run, driving.replay, driving.sim),
    *(fields.export, fields.report, fields.merge),
    *(doctor.doctor, desk.inspect, desk.compare, desk.tune, desk.label),
    *(training.train, training.adapt, models.predict, models.cutouts, reference.settings),
):
    app.command()(command)
app.command("eval")(models.evaluate)
bench.app.command()(desk_bench.desk)
for name, group in {"calibrate": calibrate, "models": bundles, "bench": bench}.items():
    app.add_typer(group.app, name=name)

_TRAINING = "torch torchvision timm accelerate onnx onnxscript safetensors transformers"
_EXTRAS = dict.fromkeys(_TRAINING.split(), "train") | {"distributed": "tune"}
"""By package."""


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"fieldbot {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Steer between crop rows and pick up mulch film."""


def main() -> None:
    atexit.register(gc.freeze)  # Otherwise Python takes a while to search all its libraries for garbage as it ends.
    # So that every command ends as it does on Ctrl-C, with what it has done kept.
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) is signal.SIG_DFL:
            signal.signal(number, signal.default_int_handler)
    try:
        app(prog_name="fieldbot")
    except (InputError, OSError) as error:
        _refuse(str(error))
    except ModuleNotFoundError as error:
        if error.name not in _EXTRAS:
            raise
        _refuse(f"this needs {error.name}; in Fieldbot's checkout, run: pip install '.[{_EXTRAS[error.name]}]'")


def _refuse(message: str) -> None:
    print(f"Error: {printable(message)}", file=sys.stderr)
    sys.exit(2)
