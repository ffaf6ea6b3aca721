"""Everything that decides a training run."""

import math
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from pydantic import Field

from fieldbot_core.errors import InputError
from fieldbot_core.schema import Section, flatten, parse_assignments, read_tree, validate
from fieldbot_perception.bundle import Task, Thresholds

RECIPES = Path(__file__).parent / "recipes"


def data_folder(path: str) -> Path:
    folder = Path(os.environ.get("FIELDBOT_DATA", "../shared/data")) / path
    if not folder.is_dir():
        raise InputError(f"the data set {folder} does not exist; set FIELDBOT_DATA, or pass your own with --data")
    return folder


class Source(Section):
    path: str = Field(description="A data set's folder, below FIELDBOT_DATA unless it is absolute.")
    kind: Literal["real", "stand-in", "simulated"] = "real"
    licence: str = "not stated"
    share: float | None = Field(default=None, gt=0, description="Its weight in the mix. Unset: its share by count.")
    negative: bool = Field(default=False, description="Plain pictures that show nothing to find.")
    leave_out: str | None = Field(default=None, description="Skip file names that match this pattern, as in a shell.")
    group: str = Field(default=".*", description="Names that give the same match are held out together.")
    generate: int = Field(default=0, ge=0, description="Make this many pictures, on the soil photos at `path`.")
    cutouts: str | None = Field(default=None, description="For generated film: a COCO set whose outlines are pasted.")
    lint: str | None = Field(default=None, description="For generated film: a mask folder of things that are not film.")

    clutter: str | None = Field(
        default=None, description="For generated film: photos of crop rows, for plants and stones."
    )

    @property
    def name(self) -> str:
        """For a bundle, which its maker may pass on: without their absolute path."""
        name = Path(self.path).name if Path(self.path).is_absolute() else self.path
        return "generated on " * bool(self.generate) + name + f" without {self.leave_out}" * bool(self.leave_out)

    def keeps(self, picture: Path) -> bool:
        return not (self.leave_out and picture.match(self.leave_out))

    def generated_folder(self, run: Path) -> Path:
        return run / "generated" / Path(self.path).name


class Optimiser(Section):
    kind: Literal["adamw", "sgd"] = "adamw"
    learning_rate: float = Field(default=0.003, gt=0)
    weight_decay: float = Field(default=0.02, ge=0)
    trunk_share: float = Field(default=0.3, gt=0, description="The learning rate of a detector's trunk, as a share.")
    momentum: float = Field(default=0.9, ge=0, lt=1)
    drops_at: list[float] | None = Field(
        default=None, description="Shares of the run after which the rate falls tenfold. Unset: warm-up and cosine."
    )

    def rate(self, progress: float) -> float:
        if self.drops_at is not None:
            return self.learning_rate * 0.1 ** sum(progress >= drop for drop in self.drops_at)
        return self.learning_rate * min(1, 0.05 + progress / 0.03) * (1 + math.cos(math.pi * progress)) / 2


class Recipe(Section):
    task: Task
    network: str
    light_decoder: bool = Field(default=False, description="For the UNets.")
    trunk: str | None = Field(
        default=None, description="A timm model for `small`; one of the paper's seven for `faster-rcnn`."
    )
    pretrained: bool = Field(default=True, description="Start the trunk from its ImageNet weights.")
    start_from: str | None = Field(default=None, description="A bundle of the same network, to fine-tune.")
    keep_start: float = Field(
        default=0, ge=0, lt=1, description="After fine-tuning, blend this share of the old weights back in."
    )
    frozen_trunk: bool = Field(default=False, description="For `faster-rcnn`: train the rest on cached features.")
    anchor_sizes: list[int] = Field(
        default=[32, 64, 128, 256, 512], min_length=1, description="For `faster-rcnn`, each in three ratios."
    )
    classes: list[str] = Field(default=["road"], min_length=1)
    input_size: tuple[int, int]
    crop_px: int = Field(default=320, ge=64, multiple_of=32, description="Detectors train on squares of this side.")
    any_way_up: bool = Field(default=False, description="Detectors: turn the pictures, as for a downward camera.")
    thresholds: Thresholds = Thresholds()
    augmentation: Literal["paper", "field", "mild"] = Field(default="field", description="For road models.")
    epochs: int = Field(ge=1)
    epoch_size: int | None = Field(
        default=None, ge=1, description="Pictures drawn an epoch. Unset: as many as there are."
    )
    batch_size: int = Field(default=16, ge=2)
    optimiser: Optimiser = Optimiser()
    half_precision: bool = Field(default=True, description="Compute in bfloat16 where the processor has it.")
    compile: bool = Field(default=False, description="Use torch.compile, which needs a C++ compiler.")
    holdout: float = Field(default=0.05, gt=0, lt=1, description="Share of `train` that picks the best checkpoint.")
    seed: int = Field(default=0, ge=0)
    train: list[Source] = Field(min_length=1)
    test: list[Source] = Field(default=[], description="Scored once, after export.")


def recipe_names() -> list[str]:
    return sorted(file.stem for file in RECIPES.glob("*.yaml"))


def load_recipe(name: str, assignments: Iterable[str] = ()) -> Recipe:
    """`name` is a shipped recipe or a YAML file."""
    file = RECIPES / f"{name}.yaml" if name in recipe_names() else Path(name)
    if not file.is_file():
        raise InputError(f"{name} is neither a shipped recipe ({', '.join(recipe_names())}) nor a file")
    return validate(Recipe, flatten(read_tree(file)) | parse_assignments(assignments), f"recipe {name}")
