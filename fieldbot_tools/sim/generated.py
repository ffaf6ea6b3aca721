"""Writes the generated data sets that a recipe asks for."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from rich.progress import track

from fieldbot_core.pictures import read_picture, write_picture
from fieldbot_core.values import Pixels
from fieldbot_perception.datasets import read_box_set, read_mask_set
from fieldbot_perception.training.recipe import Recipe, Source, data_folder
from fieldbot_tools.sim.clutter import field_cutouts
from fieldbot_tools.sim.film_pictures import Materials, film_picture
from fieldbot_tools.sim.road_pictures import road_picture
from fieldbot_tools.sim.scraps import film_cutouts, mask_cutouts


def write_generated_sets(recipe: Recipe, run: Path) -> None:
    """Picture n has seed n, so every run gets the same set, and an interrupted one can go on."""
    for source in recipe.train:
        if source.generate:
            photos = read_mask_set(data_folder(source.path), negative=True)
            soils = [read_picture(photo.picture) for photo in photos if source.keeps(photo.picture)]
            if recipe.task == "road":
                _write_rows(source.generated_folder(run), source.generate, soils)
            else:
                _write_film(source.generated_folder(run), source, soils, recipe.classes[0])


def _write_rows(folder: Path, count: int, soils: list[Pixels]) -> None:
    for index in track(range(count), "Rendering fields", transient=True):
        mask_file = folder / "masks" / f"{index:05d}.png"
        if not mask_file.exists():
            picture, mask = road_picture(np.random.default_rng(index), soils)
            write_picture(folder / "images" / f"{index:05d}.jpg", picture)
            write_picture(mask_file, mask)


def _write_film(folder: Path, source: Source, soils: list[Pixels], label: str) -> None:
    if (folder / "annotations.json").exists():
        return
    fields = read_mask_set(data_folder(source.clutter), negative=True)[::3] if source.clutter else []
    near_ground = [photo[len(photo) // 2 :] for photo in (read_picture(field.picture) for field in fields)]
    materials = Materials(
        soils + near_ground[::12],
        film_cutouts(read_box_set(data_folder(source.cutouts), [label])) if source.cutouts else (),
        mask_cutouts(read_mask_set(data_folder(source.lint))) if source.lint else (),
        field_cutouts(near_ground),
    )
    coco: dict[str, list[Any]] = {"categories": [{"id": 1, "name": label}], "images": [], "annotations": []}
    for index in track(range(source.generate), "Composing film", transient=True):
        picture, boxes = film_picture(np.random.default_rng(index), materials)
        name = f"images/{index:05d}.jpg"
        write_picture(folder / name, picture)
        coco["images"].append({"id": index, "file_name": name})
        coco["annotations"] += [
            {"image_id": index, "category_id": 1, "bbox": [x1, y1, x2 - x1, y2 - y1]}
            for x1, y1, x2, y2 in boxes.tolist()
        ]
    (folder / "annotations.json").write_text(json.dumps(coco))
