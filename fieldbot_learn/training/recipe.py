"""Everything that decides a training run."""

import math
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from fieldbot_core.errors import InputError
from fieldbot_core.schema import Section, Tree, flatten, read_tree, validate
from fieldbot_learn.training.catalogue import data_folder as data_folder
from fieldbot_learn.training.catalogue import licence_of
from fieldbot_perception.bundle import Architecture, Identity, load_bundle

RECIPES = Path(__file__).parent / "recipes"
RECORDING_MARK = "__"
"""In a picture's name, this ends the name of its recording."""
_NOT_CHANGES = {"seed", "start_from", "test", "compile"}
"""A manifest records these by themselves, or they leave the model as it is."""


def as_list(paths: str | list[str] | None) -> list[str]:
    return [paths] if isinstance(paths, str) else paths or []


class Source(Section):
    path: str = Field(description="A data set's folder, below FIELDBOT_DATA unless it is absolute.")
    kind: Literal["real", "stand-in", "simulated"] = "real"
    licence: str | None = Field(default=None, description="Unset: as `recipes/_data-sets.yaml` gives it.")
    share: float | None = Field(default=None, gt=0, description="Its weight in the mix. Unset: its share by count.")
    negative: bool = Field(default=False, description="Plain pictures that show nothing to find.")
    complete: list[str] | None = Field(
        default=None, description="The classes that it labels throughout. Unset: those of which it has a box."
    )
    taught: bool = Field(default=False, description="The recipe's teacher labels the other classes.")
    with_objects: bool | None = Field(
        default=None, description="For detectors: keep only the pictures with an object, or only those without."
    )
    leave_out: str | None = Field(default=None, description="Skip file names that match this pattern, as in a shell.")
    group: str = Field(
        default=f".+?(?={RECORDING_MARK})|.*", description="Names that give the same match are held out together."
    )
    generate: int = Field(default=0, ge=0, description="Make this many pictures, on the photos at `path`.")
    seed: int = Field(default=0, ge=0, description="Another seed gives another generated set.")
    scene: Literal["film", "people", "canopy", "objects", "ground"] = Field(
        default="film", description="What a detector's pictures show."
    )
    cutouts: str | list[str] | None = Field(default=None, description="Labelled sets whose objects are pasted.")
    lint: str | None = Field(default=None, description="For generated film: a mask folder of things that are not film.")
    clutter: str | list[str] | None = Field(default=None, description="Photos of crops, for their plants and stones.")
    litter: str | None = Field(default=None, description="For generated people: a set whose `film` lies on the ground.")
    surfaces: str | None = Field(
        default=None, description="For generated people: photos that cover solids, which count as the last class."
    )

    @property
    def name(self) -> str:
        """For a bundle, which its maker may pass on: without their absolute path."""
        name = Path(self.path).name if Path(self.path).is_absolute() else self.path
        name = "generated on " * bool(self.generate) + name + f" without {self.leave_out}" * bool(self.leave_out)
        return name + ", partly model-labelled" * self.taught

    @property
    def paths(self) -> list[str]:
        """Of every set that goes into it."""
        others = (self.cutouts, self.lint, self.clutter, self.litter, self.surfaces)
        return [self.path, *(path for other in others for path in as_list(other))]

    @property
    def terms(self) -> str:
        licences = "; ".join(dict.fromkeys(map(licence_of, self.paths)))
        return self.licence or (f"Apache-2.0, from: {licences}" if self.generate else licences)

    def keeps(self, picture: Path) -> bool:
        return not (self.leave_out and picture.match(self.leave_out))

    def generated_folder(self, run: Path) -> Path:
        seed = [str(self.seed)] if self.seed else []
        return run / "generated" / "-".join([*Path(self.path).parts[1:][-2:], self.scene, *seed])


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


class Mining(Section):
    after_epochs: list[int] = Field(default=[], description="Detectors: look for hard negatives after these epochs.")
    min_score: float = Field(default=0.7, gt=0, lt=1)
    share: float = Field(default=0.25, gt=0, lt=1, description="Of later draws, the share that shows one.")
    pictures: int = Field(default=1000, ge=1, description="The most pictures searched each time.")
    empty_only: bool = Field(default=False, description="Search only pictures without objects.")


class Recipe(Identity, Architecture):
    name: str | None = Field(default=None, description="For the manifest. Unset: the name of the recipe's file.")
    changed: list[str] = Field(default=[], description="For the manifest: the keys that the command line changed.")
    pretrained: bool = Field(default=True, description="Start the trunk from its ImageNet weights.")
    start_from: str | None = Field(default=None, description="A bundle of the same network, to fine-tune.")
    fresh_layers: list[str] = Field(
        default=[], description="Weights whose names begin with one of these are not taken from `start_from`."
    )
    keep_start: float = Field(
        default=0, ge=0, lt=1, description="After fine-tuning, blend this share of the old weights back in."
    )
    anchor: float = Field(
        default=0,
        ge=0,
        description="For `small`: keep the trunk of `start_from`, and with this weight its boxes. Only scores learn.",
    )
    background_weight: float = Field(default=1, gt=0, description="For `small`: how much more any false box counts.")
    frozen_trunk: bool = Field(default=False, description="For `faster-rcnn`: train the rest on cached features.")
    fixed_layers: list[str] = Field(default=[], description="Weights whose names begin with one of these do not learn.")
    crops: bool = Field(
        default=False, description="For the papers' detectors: train on varied squares of `crop_px`, as `small` does."
    )
    whole_trunk: bool = Field(
        default=False, description="For `small`: also train the first layers and depthwise kernels; slow on a CPU."
    )
    step_epochs: int | None = Field(
        default=None,
        ge=1,
        description="For `faster-rcnn`: train in four alternating steps of this many epochs; the last takes the rest.",
    )
    teacher: str | None = Field(
        default=None, description="For `taught` sets: a detector's bundle, or a DETR on the Hugging Face hub."
    )
    imitation: float = Field(
        default=0, ge=0, description="For `small` and `hrnet`: the weight of matching the teacher's features."
    )
    outliner: str | None = Field(
        default=None, description="A SAM 2 on the Hugging Face hub, for `cutouts`. Unset: a quicker, rougher way."
    )
    mosaic: float = Field(default=0, ge=0, le=1, description="The share of a detector's crops that are mosaics.")
    empty_weight: float = Field(
        default=1, gt=0, description="For `small`: how much more a false box counts in a picture without objects."
    )
    in_memory: bool = Field(default=False, description="Decode every picture once. Quicker, but it takes gigabytes.")
    threshold: float | None = Field(
        default=None, gt=0, lt=1, description="The bundle's score threshold. Unset: the best on the held-out pictures."
    )
    crop_px: int = Field(default=320, ge=64, multiple_of=32, description="Detectors train on squares of this side.")
    recall_weight: float = Field(
        default=1, gt=0, description="Detectors: the threshold is the one with the best Fβ, and this is β."
    )
    augmentation: Literal["paper", "field", "mild"] = Field(default="field", description="For road models.")
    epochs: int = Field(ge=1)
    epoch_size: int | None = Field(
        default=None, ge=1, description="Pictures drawn an epoch. Unset: as many as there are."
    )
    batch_size: int = Field(default=16, ge=2)
    optimiser: Optimiser = Optimiser()
    mining: Mining = Mining()
    half_precision: bool = Field(default=True, description="Compute in bfloat16 where the processor has it.")
    compile: bool = Field(default=False, description="Use torch.compile, which needs a C++ compiler.")
    holdout: float = Field(default=0.05, gt=0, lt=1, description="Share of `train` that picks the best checkpoint.")
    stop_after: int | None = Field(default=None, ge=1, description="End the schedule early, after this epoch.")
    keep_last: bool = Field(default=False, description="Export the last checkpoint in place of the best.")
    eight_bits: bool = Field(default=False, description="For `small`: add an eight-bit copy, as road bundles get.")
    seed: int = Field(default=0, ge=0)
    train: list[Source] = Field(min_length=1)
    test: list[Source] = Field(default=[], description="Scored once, after export.")
    stages: list[dict[str, Any]] = Field(
        default=[], description="Further stages. Each starts from the one before, and holds what differs from it."
    )

    def staged(self) -> list["Recipe"]:
        """One recipe for each stage, the first included."""
        tree, recipes = flatten(self.model_dump(exclude={"stages"})), []
        for number, stage in enumerate([{}, *self.stages], 1):
            tree |= flatten(stage)
            recipes.append(validate(Recipe, tree, f"stage {number} of the recipe {self.name}"))
        return recipes


def recipe_names() -> list[str]:
    return sorted(file.stem for file in RECIPES.glob("[!_]*.yaml"))


def load_recipe(name: str, changes: Tree | None = None) -> Recipe:
    """`name` is a shipped recipe or a YAML file. With `extends: RECIPE`, it holds only what differs from that."""
    own, changes = _shipped(name), changes or {}
    if own is None:
        if not Path(name).is_file():
            raise InputError(f"{name} is neither a shipped recipe ({', '.join(recipe_names())}) nor a file")
        own = flatten(read_tree(Path(name)))
    own = {"name": Path(name).name.removesuffix(".yaml").lstrip("_")} | own
    recipe = validate(Recipe, _overridden(_extended(own, name), changes), f"recipe {name}")
    recipe.staged()  # A mistake in a later stage should not wait for the first to end.
    changed = (set(recipe.changed) | set(changes)) - _NOT_CHANGES
    return recipe.model_copy(update={"changed": sorted(changed)})


def _shipped(name: str) -> Tree | None:
    if name in recipe_names():
        return flatten(read_tree(RECIPES / f"{name}.yaml"))
    former = read_tree(RECIPES / "_former.yaml")
    return flatten(former[name]) if name in former else None


def _extended(own: Tree, name: str) -> Tree:
    if (base := own.pop("extends", None)) is None:
        return own
    if (inherited := _shipped(str(base))) is None:
        raise InputError(f"{name} extends {base}, which is not a shipped recipe ({', '.join(recipe_names())})")
    return _overridden(_extended(inherited, base), own)


def _overridden(tree: Tree, changes: Tree) -> Tree:
    """A change holds for every stage."""
    stages = tree.get("stages")
    if isinstance(stages, list) and all(isinstance(stage, dict) for stage in stages):
        kept = [{key: value for key, value in flatten(stage).items() if key not in changes} for stage in stages]
        tree = tree | {"stages": kept}
    return tree | changes


def trunk_of(model: str) -> Tree:
    """The change with which any recipe for the small detector fits that bundle."""
    manifest = load_bundle(model).manifest
    return {"trunk": manifest.architecture.trunk} if manifest.network == "small" and manifest.architecture else {}


def fine_tuning_recipe(model: str, changes: Tree, name: str = "fine-tune") -> Recipe:
    manifest = load_bundle(model).manifest
    if manifest.architecture is None:
        raise InputError(f"{model} does not state its architecture; name the recipe that it was trained with")
    own = manifest.model_dump(include=set(Identity.model_fields)) | manifest.architecture.model_dump()
    return load_recipe(str(RECIPES / f"_{name}.yaml"), flatten(own) | changes).model_copy(
        update={"changed": sorted(set(changes) - _NOT_CHANGES)}
    )
