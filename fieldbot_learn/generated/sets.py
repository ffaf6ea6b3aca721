"""Writes the generated data sets that a recipe asks for."""

import zlib
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import numpy as np

from fieldbot_core.errors import InputError
from fieldbot_core.pictures import read_picture, write_picture
from fieldbot_core.values import Floats, Pixels
from fieldbot_learn.datasets import IGNORED, BoxSample, read_box_set, read_mask_set
from fieldbot_learn.generated.clutter import clear_ground, field_cutouts
from fieldbot_learn.generated.cutouts import film_cutouts, mask_cutouts
from fieldbot_learn.generated.field_people import FieldMaterials, field_picture, rendered_field
from fieldbot_learn.generated.film_pictures import film_picture
from fieldbot_learn.generated.ground_pictures import ground_picture
from fieldbot_learn.generated.pasted_pictures import pasted_picture
from fieldbot_learn.generated.road_pictures import road_picture
from fieldbot_learn.labels.annotation import Annotation, Shape
from fieldbot_learn.labels.coco import write_coco
from fieldbot_learn.training.catalogue import data_folder
from fieldbot_learn.training.outlines import cut_out
from fieldbot_learn.training.parallel import make_all
from fieldbot_learn.training.recipe import Recipe, Source, as_list
from fieldbot_learn.training.sam_outlines import SamOutliner
from fieldbot_learn.training.sources import BoxSources
from fieldbot_sim.materials import Materials

_SEEDS_A_SET = 10**7
Composer = Callable[[np.random.Generator], tuple[Pixels, Floats]]
"""Gives a picture, and rows of corners and class."""


def write_generated_sets(recipe: Recipe, run: Path, workers: int) -> None:
    """A picture's seed comes from its number, so every run gets the same set, and an interrupted one can go on."""
    stock = _Stock(recipe, run)
    for source in recipe.train:
        folder = source.generated_folder(run)
        if not source.generate or (folder / "annotations.json").exists():
            continue
        first = source.seed * _SEEDS_A_SET
        if recipe.task == "road":
            soils = [photo.read() for photo in _photos(source)]
            make_all(partial(write_rows, folder, soils, first), source.generate, workers)
        else:
            compose = {"film": _film, "ground": _ground}.get(source.scene, _pasted)(source, stock)
            annotations = make_all(
                partial(_write_boxes, folder, compose, recipe.classes, first), source.generate, workers
            )
            write_coco(folder / "annotations.json", annotations, recipe.classes, folder)


class _Stock:
    """What a recipe's generated sets share. Held-out pictures stay out: pasted, they would flatter the threshold."""

    def __init__(self, recipe: Recipe, run: Path) -> None:
        self._recipe, self._sources = recipe, BoxSources(recipe, run)
        self._listed = {each.path: each for each in recipe.train if not each.generate}
        self._trained_on, self.cutouts = cache(self._read), cache(self._cut_out)
        self.surfaces = cache(lambda path: read_box_set(data_folder(path), [], negative=True) if path else [])

    def labelled(self, paths: tuple[str, ...]) -> list[BoxSample]:
        return [sample for path in paths for sample in self._trained_on(path)]

    def empty_photos(self, source: Source) -> list[BoxSample]:
        """Where the recipe has the photos taught, those in which the teacher saw nothing."""
        if source.path in self._listed and self._listed[source.path].taught:
            return [each for each in self._trained_on(source.path) if not len(each.corners)]
        return _photos(source)

    def _read(self, path: str) -> list[BoxSample]:
        return self._sources.split(self._listed.get(path) or Source(path=path))[0]

    def _cut_out(self, paths: tuple[str, ...]) -> list[list[Pixels]]:
        recipe, samples = self._recipe, self.labelled(paths)
        cut = SamOutliner(recipe.outliner).cut_out if recipe.outliner else cut_out
        cutouts = [cut(samples, class_id) for class_id in range(len(recipe.classes))]
        if not any(cutouts):
            raise InputError("`cutouts` must name labelled sets with objects that are large and stand apart")
        print("cut out", ", ".join(f"{len(each)} {name}" for each, name in zip(cutouts, recipe.classes, strict=True)))
        return cutouts


def _photos(source: Source) -> list[BoxSample]:
    return [each for each in read_box_set(data_folder(source.path), [], negative=True) if source.keeps(each.picture)]


def write_rows(folder: Path, soils: list[Pixels], first_seed: int, index: int) -> None:
    mask_file = folder / "masks" / f"{index:05d}.png"
    if not mask_file.exists():
        picture, mask = road_picture(np.random.default_rng(first_seed + index), soils)
        write_picture(folder / "images" / f"{index:05d}.jpg", picture)
        write_picture(mask_file, mask)


def _write_boxes(folder: Path, compose: Composer, classes: list[str], first_seed: int, index: int) -> Annotation:
    pixels, rows = compose(np.random.default_rng(first_seed + index))
    write_picture(file := folder / "images" / f"{index:05d}.jpg", pixels)
    shapes = [Shape(classes[int(row[4])], row[:4].reshape(2, 2), ignored=row[4] == IGNORED) for row in rows]
    return Annotation(file, (pixels.shape[1], pixels.shape[0]), shapes)


def _near_ground(source: Source) -> list[Pixels]:
    """The lower halves of a third of the `clutter` photos."""
    fields = [each for path in as_list(source.clutter) for each in read_mask_set(data_folder(path), negative=True)[::3]]
    return [photo[len(photo) // 2 :] for photo in (read_picture(field.picture) for field in fields)]


def _lint(source: Source) -> list[Pixels]:
    return mask_cutouts(read_mask_set(data_folder(source.lint))) if source.lint else []


def _film(source: Source, stock: _Stock) -> Composer:
    soils, near_ground = [photo.read() for photo in _photos(source)], _near_ground(source)
    litter = stock.labelled(tuple(as_list(source.cutouts)))
    grounds = near_ground[::3] + clear_ground(litter) if source.clutter else []
    soils = soils * (1 + len(grounds) // len(soils)) + grounds
    materials = Materials(soils, film_cutouts(litter), _lint(source), field_cutouts(near_ground))
    return _of_one_class(partial(film_picture, materials=materials))


def _ground(source: Source, _: _Stock) -> Composer:
    photos = [photo.read() for photo in _photos(source)]
    materials = Materials(photos, clutter=field_cutouts(photos[:: 1 + len(photos) // 40]))
    return _of_one_class(partial(ground_picture, materials=materials))


def _of_one_class(make: Callable[[np.random.Generator], tuple[Pixels, Floats]]) -> Composer:
    def compose(rng: np.random.Generator) -> tuple[Pixels, Floats]:
        pixels, corners = make(rng)
        return pixels, np.pad(corners, ((0, 0), (0, 1)))

    return compose


def _pasted(source: Source, stock: _Stock) -> Composer:
    paths, photos = tuple(as_list(source.cutouts)), stock.empty_photos(source)
    if source.scene in ("people", "canopy"):
        return _field(source, photos, stock.cutouts(paths), stock.surfaces(source.surfaces))
    # Half the backgrounds are the labelled photos themselves, where every class in them is labelled.
    whole = [sample for sample in stock.labelled(paths) if not sample.unlabelled]
    backgrounds = photos + whole * max(1, round(len(photos) / max(len(whole), 1)))
    return partial(pasted_picture, backgrounds=backgrounds, cutouts=stock.cutouts(paths))


def _field(source: Source, photos: list[BoxSample], cutouts: list[list[Pixels]], surfaces: list[BoxSample]) -> Composer:
    film = film_cutouts(read_box_set(data_folder(source.litter), ["film"], split="train")) if source.litter else []
    litter = Materials(film=film, lint=_lint(source), clutter=field_cutouts(_near_ground(source)))
    materials, own_seed = FieldMaterials(photos, cutouts, litter, surfaces), zlib.crc32(source.name.encode())

    def compose(rng: np.random.Generator) -> tuple[Pixels, Floats]:
        rng = np.random.default_rng([own_seed, int(rng.integers(2**32))])  # Or all sets would render the same fields.
        return rendered_field(rng, materials, "canopy") if source.scene == "canopy" else field_picture(rng, materials)

    return compose
