"""Writes the generated data sets that a recipe asks for."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from fieldbot_core.errors import InputError
from fieldbot_core.pictures import read_picture, write_picture
from fieldbot_core.values import Floats, Pixels
from fieldbot_learn.datasets import IGNORED, BoxSample, read_box_set, read_mask_set
from fieldbot_learn.generated.clutter import clear_ground, field_cutouts
from fieldbot_learn.generated.cutouts import film_cutouts, mask_cutouts
from fieldbot_learn.generated.film_pictures import film_picture
from fieldbot_learn.generated.pasted_pictures import canopy_picture, pasted_picture
from fieldbot_learn.generated.road_pictures import road_picture
from fieldbot_learn.labels.annotation import Annotation, Shape
from fieldbot_learn.labels.coco import write_coco
from fieldbot_learn.training.outlines import cut_out
from fieldbot_learn.training.parallel import make_all
from fieldbot_learn.training.recipe import Recipe, Source, data_folder
from fieldbot_learn.training.sources import BoxSources, Sources
from fieldbot_sim.materials import Materials

Composer = Callable[[np.random.Generator], tuple[Pixels, Floats]]
"""Gives a picture, and rows of corners and class."""


def write_generated_sets(recipe: Recipe, run: Path, workers: int) -> None:
    """Picture n has seed n, so every run gets the same set, and an interrupted one can go on."""
    for source in recipe.train:
        folder = source.generated_folder(run)
        if not source.generate or (folder / "annotations.json").exists():
            continue
        photos = [
            each for each in read_box_set(data_folder(source.path), [], negative=True) if source.keeps(each.picture)
        ]
        if recipe.task == "road":
            make_all(partial(_write_rows, folder, [photo.read() for photo in photos]), source.generate, workers)
        else:
            labelled = _cutout_samples(recipe, source, BoxSources(recipe, run))
            compose = (
                _film(source, photos, labelled) if source.scene == "film" else _pasted(recipe, source, photos, labelled)
            )
            annotations = make_all(partial(_write_boxes, folder, compose, recipe.classes), source.generate, workers)
            write_coco(folder / "annotations.json", annotations, recipe.classes, folder)


def _write_rows(folder: Path, soils: list[Pixels], index: int) -> None:
    mask_file = folder / "masks" / f"{index:05d}.png"
    if not mask_file.exists():
        picture, mask = road_picture(np.random.default_rng(index), soils)
        write_picture(folder / "images" / f"{index:05d}.jpg", picture)
        write_picture(mask_file, mask)


def _write_boxes(folder: Path, compose: Composer, classes: list[str], index: int) -> Annotation:
    pixels, rows = compose(np.random.default_rng(index))
    write_picture(file := folder / "images" / f"{index:05d}.jpg", pixels)
    shapes = [Shape(classes[int(row[4])], row[:4].reshape(2, 2), ignored=row[4] == IGNORED) for row in rows]
    return Annotation(file, (pixels.shape[1], pixels.shape[0]), shapes)


def _cutout_samples(recipe: Recipe, source: Source, sources: Sources[BoxSample]) -> list[BoxSample]:
    """Only pictures that are trained on: a held-out object that came back pasted would flatter the threshold."""
    paths = [source.cutouts] if isinstance(source.cutouts, str) else source.cutouts or []
    listed = {each.path: each for each in recipe.train if not each.generate}
    return [sample for path in paths for sample in sources.split(listed.get(path) or Source(path=path))[0]]


def _film(source: Source, photos: list[BoxSample], litter: list[BoxSample]) -> Composer:
    soils = [photo.read() for photo in photos]
    fields = read_mask_set(data_folder(source.clutter), negative=True)[::3] if source.clutter else []
    near_ground = [photo[len(photo) // 2 :] for photo in (read_picture(field.picture) for field in fields)]
    grounds = near_ground[::3] + clear_ground(litter) if source.clutter else []
    materials = Materials(
        soils * (1 + len(grounds) // len(soils)) + grounds,
        film_cutouts(litter),
        mask_cutouts(read_mask_set(data_folder(source.lint))) if source.lint else (),
        field_cutouts(near_ground),
    )

    def compose(rng: np.random.Generator) -> tuple[Pixels, Floats]:
        pixels, corners = film_picture(rng, materials)
        return pixels, np.pad(corners, ((0, 0), (0, 1)))

    return compose


def _pasted(recipe: Recipe, source: Source, photos: list[BoxSample], labelled: list[BoxSample]) -> Composer:
    """Half the backgrounds are the labelled photos themselves, where every class in them is labelled."""
    cutouts = [cut_out(labelled, class_id) for class_id in range(len(recipe.classes))]
    if not any(cutouts):
        raise InputError("`cutouts` must name labelled sets with objects that are large and stand apart")
    if source.scene == "canopy":
        return partial(canopy_picture, people=cutouts[0])
    whole = [sample for sample in labelled if not sample.unlabelled]
    backgrounds = photos + whole * max(1, round(len(photos) / max(len(whole), 1)))
    return partial(pasted_picture, backgrounds=backgrounds, cutouts=cutouts, in_field=source.scene == "people")
