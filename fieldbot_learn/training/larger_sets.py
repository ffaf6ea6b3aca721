"""Lays out the larger public sets for the recipes, each with a part set aside.

    python -m fieldbot_learn.training.larger_sets CHECKOUTS $FIELDBOT_DATA/more

CHECKOUTS holds any of the repositories that `recipes/_data-sets.yaml` names, each in a folder of the repository's name.
"""

import re
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np
import typer
from scipy.io import loadmat

from fieldbot_core.errors import InputError
from fieldbot_core.pictures import list_pictures, read_picture
from fieldbot_core.values import Floats
from fieldbot_learn.labels.annotation import Annotation, Shape
from fieldbot_learn.labels.coco import write_coco
from fieldbot_learn.labels.recognition import read_label_set

_QUALITY = 55
_CAPSTON_KEPT = {r"0\d{11}_": 1.0, r"img": 0.5, r"\d+_pp": 0.3, r"standing": 0.7, r"youtube": 0.5, r"": 0.15}
"""By the start of a name, the share that is kept. Frames of one video teach little."""


@dataclass(frozen=True)
class Photo:
    file: Path
    name: str
    part: str
    """`train` or `val`."""
    shapes: Sequence[Shape] = ()
    size: tuple[int, int] | None = None
    """The size that undoes its publisher's stretching."""


def _lsp(root: Path) -> Iterator[Photo]:
    """The marked person's joints give an ignored box, so that someone whom the teacher misses is not background."""
    joints = loadmat(root / "joints.mat")["joints"]
    for index, file in enumerate(list_pictures(root / "images")):
        seen = joints[joints[:, 2, index] > 0, :2, index]
        if len(seen) > 5 and (index >= 9700 or index < 9600) and index % 4:
            margin = 0.08 * np.ptp(seen, axis=0).max()
            box = np.array([seen.min(axis=0) - margin, seen.max(axis=0) + margin])
            yield Photo(file, file.stem, "val" if index >= 9700 else "train", [Shape("person", box, ignored=True)])


def _capston(root: Path) -> Iterator[Photo]:
    """One copy of each photo, if possible one that was not sheared. The lobby's videos are set aside."""
    folders = [root / "Capston2-11" / part / "images" for part in ("train", "valid", "test")]
    copies = {file.name.split(".rf.")[0]: file for folder in folders for file in list_pictures(folder)}
    for name, file in copies.items():
        is_lobby = name.startswith(("clip", "output"))
        if is_lobby or _draw(name) < next(share for start, share in _CAPSTON_KEPT.items() if re.match(start, name)):
            rows = (file.parents[1] / "labels" / f"{file.stem}.txt").read_text().splitlines()
            people = [Shape("person", _yolo_points(row) * 640) for row in rows]
            yield Photo(file, name, "val" if is_lobby else "train", people, (480, 384))


def _yolo_points(row: str) -> Floats:
    points = np.array(row.split()[1:], float).reshape(-1, 2)
    return points if len(points) > 2 else np.asarray(points[0] + np.outer((-0.5, 0.5), points[1]))


def _penn_fudan(root: Path) -> Iterator[Photo]:
    """Fudan's streets are set aside."""
    for file in list_pictures(root / "PNGImages"):
        text = (root / "Annotation" / f"{file.stem}.txt").read_text()
        boxes = re.findall(r"\((\d+), (\d+)\) - \((\d+), (\d+)\)", text)
        people = [Shape("person", np.array(box, float).reshape(2, 2)) for box in boxes]
        yield Photo(file, file.stem, "val" if file.stem.startswith("Fudan") else "train", people)


def _voc(root: Path) -> Iterator[Photo]:
    for index, file in enumerate(list_pictures(root / "JPEGImages")):
        yield Photo(file, file.stem, "val" if index >= 1800 else "train")


def _sorghum(root: Path) -> Iterator[Photo]:
    for folder, part, step in (("Train", "train", 3), ("Test", "val", 1)):
        for file in sorted((root / folder).glob("*/*.jpeg"))[::step]:
            yield Photo(file, re.sub(r"\W", "", file.stem), part, size=(288, 192))


def _tracks(root: Path) -> Iterator[Photo]:
    for kind in ("dirt", "forest", "gravel"):
        for file in list_pictures(root / "google_bing_yahoo_flickr" / "250x250" / f"{kind}_roads"):
            if (draw := _draw(file.stem)) < 0.7:
                yield Photo(file, f"{kind}-{file.stem}", "val" if draw < 0.08 else "train")


def _houses(root: Path) -> Iterator[Photo]:
    for file in list_pictures(root / "Houses Dataset"):
        house, room = file.stem.split("_")
        if room in ("kitchen", "bedroom"):
            yield Photo(file, f"{house}__{room}", "val" if int(house) > 500 else "train")


def _offices(root: Path) -> Iterator[Photo]:
    for file in list_pictures(root / "input" / "images-optional"):
        yield Photo(file, file.stem, "train")


def _televisions(root: Path) -> Iterator[Photo]:
    for file in sorted(root.glob("dev/dataset/*/Television/*.jpg")):
        yield Photo(file, file.stem, "train")


def _animals(root: Path) -> Iterator[Photo]:
    """For scoring only: no training set labels their kind."""
    for each in read_label_set(root).annotations:
        if (name := each.picture.stem) != "00090":  # That file is cut short.
            yield Photo(each.picture, name, "val", [replace(shape, label="obstacle") for shape in each.shapes])


_SETS: dict[str, tuple[str, Callable[[Path], Iterator[Photo]], int]] = {
    "lsp": ("lsp", _lsp, 288),
    "capston": ("Person-Tracker", _capston, 480),
    "penn_fudan": ("PennFudanPed", _penn_fudan, 480),
    "voc": ("ImageClassification", _voc, 416),
    "sorghum": ("SorghumWeedDataset_Classification", _sorghum, 288),
    "tracks": ("road_image_datasets", _tracks, 256),
    "houses": ("Houses-dataset", _houses, 416),
    "offices": ("mAP", _offices, 416),
    "televisions": ("e-waste-detection_AI_AOL", _televisions, 416),
    "kangaroos": ("kangaroo", _animals, 480),
    "raccoons": ("raccoon_dataset", _animals, 480),
}
"""For each set: its repository, its photos, and the longest side that they keep."""


def _draw(name: str) -> float:
    """From 0 to 1, and the same for the same name."""
    return zlib.crc32(name.encode()) / 2**32


def _write(photo: Photo, folder: Path, longest_px: int) -> Annotation:
    pixels = read_picture(photo.file)
    before = np.array(pixels.shape[1::-1])
    width, height = photo.size or np.round(before * min(1, longest_px / before.max())).astype(int).tolist()
    pixels = cv2.resize(pixels, (width, height), interpolation=cv2.INTER_AREA)
    file = folder / photo.part / "images" / f"{photo.name}.webp"
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(cv2.imencode(".webp", pixels, [cv2.IMWRITE_WEBP_QUALITY, _QUALITY])[1].tobytes())
    shapes = [replace(shape, points=(shape.points * (width, height) / before).round(1)) for shape in photo.shapes]
    return Annotation(file, (width, height), shapes, photo.part)


def lay_out(checkouts: Path, out: Path) -> None:
    if not any((checkouts / repository).is_dir() for repository, *_ in _SETS.values()):
        raise InputError(f"{checkouts} holds none of the repositories; _data-sets.yaml says where to get them")
    for name, (repository, photos, longest_px) in _SETS.items():
        if not (checkouts / repository).is_dir():
            print(f"{name}: left out, since {checkouts / repository} does not exist")
            continue
        written = [_write(photo, out / name, longest_px) for photo in photos(checkouts / repository)]
        for part in ("train", "val"):
            own = [each for each in written if each.split == part]
            if classes := sorted({shape.label for each in own for shape in each.shapes}):
                write_coco(out / name / part / "annotations.json", own, classes, out / name / part)
            print(f"{name}/{part}: {len(own)} pictures", flush=True)


def _main(checkouts: Path, out: Path) -> None:
    try:
        lay_out(checkouts, out)
    except (InputError, OSError) as error:
        raise typer.BadParameter(str(error)) from error


if __name__ == "__main__":
    typer.run(_main)
