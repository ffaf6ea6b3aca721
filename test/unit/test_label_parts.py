"""Objects of several parts, with holes or painted as masks, and sets whose parts are given as lists."""

import base64
import json

import cv2
import numpy as np
import pytest
from faster_coco_eval.core import mask as codec
from hypothesis import given
from hypothesis.extra.numpy import arrays
from PIL import Image

from fieldbot_core.errors import InputError
from fieldbot_core.pictures import write_picture
from fieldbot_learn.datasets import IGNORED, has_test_part, read_box_set, read_mask_set
from fieldbot_learn.labels.regions import fill, traced

SIZE = np.array([80, 40])
FRAME, HOLE, ISLAND = [4, 4, 36, 30], [12, 10, 26, 22], [50, 20, 70, 36]
TRUTH = np.zeros((40, 80), np.uint8)
for (left, top, right, bottom), inside in ((FRAME, 1), (HOLE, 0), (ISLAND, 1)):
    TRUTH[top:bottom, left:right] = inside


def ring(box, inset=0.5):
    x1, y1, x2, y2 = np.add(box, [inset, inset, -inset, -inset]).tolist()
    return [[x1, y1], [x2, y1], [x2, y2], [x1, y2]]


def seamed(*rings):
    """One polygon that goes from the first ring's start to each other ring, round it and back."""
    return [point for each in rings for point in (*each, each[0], rings[0][0])]


KEYHOLE = seamed(ring(FRAME), ring(HOLE, -0.5))
ALL_IN_ONE = seamed(ring(FRAME), ring(HOLE, -0.5), ring(ISLAND))
RUNS = np.diff([0, *np.flatnonzero(np.diff(TRUTH.ravel("F"), prepend=0)), TRUTH.size]).tolist()
PLAIN = {"size": [40, 80], "counts": RUNS}
PACKED = PLAIN | {"counts": codec.encode(np.asfortranarray(TRUTH))["counts"].decode()}


def coco(*items, size=(80, 40), **more):
    tree = {
        "categories": [{"id": 1, "name": "road"}],
        "images": [{"id": 1, "file_name": "a.jpg", "width": size[0], "height": size[1]}],
        "annotations": [{"image_id": 1, "category_id": 1, "bbox": [4, 4, 66, 32]} | item for item in items],
    }
    return {"result.json": json.dumps(tree | more)}


def labelme(*shapes):
    return {"images/a.json": json.dumps({"shapes": [{"label": "road"} | shape for shape in shapes]})}


def painted(box):
    png = cv2.imencode(".png", TRUTH[box[1] : box[3], box[0] : box[2]])[1]
    return {"shape_type": "mask", "points": [box[:2], [box[2] - 1, box[3] - 1]], "mask": base64.b64encode(png).decode()}


def voc(*polygons):
    tags = ("".join(f"<x{n}>{x}</x{n}><y{n}>{y}</y{n}>" for n, (x, y) in enumerate(each, 1)) for each in polygons)
    parts = "".join(f"<polygon>{each}</polygon>" for each in tags)
    return f"<annotation><object><name>road</name>{parts}</object></annotation>"


def data_set(folder, texts, pictures=("images/a.jpg",)):
    for name in pictures:
        write_picture(folder / name, np.zeros((40, 80, 3), np.uint8))
    for name, text in texts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


FORMS = {
    "run lengths": coco({"segmentation": PLAIN}),
    "compressed run lengths": coco({"segmentation": PACKED, "bbox": []}),
    "CVAT's brush": coco({"segmentation": PLAIN, "iscrowd": 1, "attributes": {"occluded": False}}),
    "nothing but crowds": coco({"segmentation": PACKED, "iscrowd": 1}),
    "COCO's polygons": coco({"segmentation": [np.ravel(each).tolist() for each in (KEYHOLE, ring(ISLAND))]}),
    "LabelMe's mask": labelme(painted([4, 4, 70, 36])),
    "LabelMe's group": labelme(
        painted(FRAME) | {"group_id": 0}, {"label": "Road", "points": ring(ISLAND), "group_id": 0}
    ),
    "VOC's polygons": {"images/a.xml": voc(KEYHOLE, ring(ISLAND))},
    "YOLO's segment": {
        "labels/a.txt": " ".join(map(str, [0, *(np.array(ALL_IN_ONE) / SIZE).ravel()])),
        "classes.txt": "road",
    },
}


@pytest.mark.parametrize("form", FORMS)
def test_an_object_of_two_parts_with_a_hole_is_that_road_and_one_box(tmp_path, form):
    folder = data_set(tmp_path, FORMS[form])
    assert (read_mask_set(folder)[0].read()[1] == TRUTH * 255).all()
    (sample,) = read_box_set(folder, ["road"])
    assert sample.class_ids.tolist() == [0]
    assert sample.corners[0] == pytest.approx([4, 4, 70, 36], abs=0.51)


@given(arrays(np.bool_, (7, 9)))
def test_any_mask_survives_tracing(mask):
    fill(filled := np.zeros(mask.shape, np.uint8), traced(mask), 1)
    assert (filled == mask).all()


def test_a_real_crowd_is_ignored_as_a_box_but_is_road(tmp_path):
    folder = data_set(tmp_path, coco({"segmentation": PLAIN, "iscrowd": 1}, {"bbox": [52, 22, 4, 4]}))
    assert read_box_set(folder, ["road"])[0].class_ids.tolist() == [IGNORED, 0]
    assert (read_mask_set(folder)[0].read()[1] == TRUTH * 255).all()


def test_a_set_of_crowds_alone_is_refused_for_that_reason(tmp_path):
    with pytest.raises(InputError, match="only crowds or difficult objects labelled road"):
        read_box_set(data_set(tmp_path, coco({"iscrowd": 1})), ["road"])


def test_a_line_covers_no_road(tmp_path):
    folder = data_set(tmp_path, labelme(painted([4, 4, 70, 36]), {"shape_type": "line", "points": [[0, 0], [79, 39]]}))
    assert (read_mask_set(folder)[0].read()[1] == TRUTH * 255).all()


@pytest.mark.parametrize(
    ("size", "bbox", "info", "read"),
    [
        ((80, 40), [2, 4, 10, 20], "Label Studio", [2, 4, 12, 24]),
        ((80, 40), [2, 50, 10, 20], "", [2, 50, 12, 70]),
        ((80, 40), [2, 4, 10, 20], "", [16, 2, 36, 12]),
        ((40, 80), [2, 4, 10, 20], "", [2, 4, 12, 24]),
    ],
)
def test_upright_points_are_not_turned_for_the_stored_size_beside_them(tmp_path, size, bbox, info, read):
    data_set(tmp_path, coco({"bbox": bbox}, size=size, info={"contributor": info}))
    (exif := Image.Exif())[0x0112] = 6
    Image.new("RGB", (80, 40)).save(tmp_path / "images/a.jpg", exif=exif)
    assert read_box_set(tmp_path, ["road"])[0].corners.tolist() == [read]


def test_a_mask_is_turned_with_its_picture(tmp_path):
    data_set(tmp_path, FORMS["run lengths"])
    (exif := Image.Exif())[0x0112] = 6
    Image.new("RGB", (80, 40)).save(tmp_path / "images/a.jpg", exif=exif)
    assert (read_mask_set(tmp_path)[0].read()[1] == np.rot90(TRUTH, -1) * 255).all()


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (coco({"segmentation": PLAIN | {"counts": RUNS[:-1]}}), "do not fill its 80x40 mask"),
        (coco({"segmentation": PLAIN | {"counts": "99999999"}}), "do not fill its 80x40 mask"),
        (coco({"segmentation": PLAIN | {"size": [20, 160]}}), "mask of another size"),
        (labelme(painted(FRAME) | {"mask": None}), "without its mask"),
        ({"images/a.xml": voc(ring(FRAME)), "SegmentationClass/b.txt": ""}, "export the labels as COCO"),
        (FORMS["YOLO's segment"] | {"data.yaml": "names: [road]\nval: val.txt"}, "gives val.txt for val"),
    ],
)
def test_what_cannot_be_read_gets_a_message(tmp_path, texts, message):
    with pytest.raises(InputError, match=message):
        read_mask_set(data_set(tmp_path, texts))


PICTURES = ["images/north/1.jpg", "images/north/2.jpg", "images/south/3.jpg", "images/east/4 b.jpg"]
YOLO = {name.replace("images", "labels").replace("jpg", "txt"): "0 .5 .5 .2 .2" for name in PICTURES}
VOC = {f"Annotations/{stem}.xml": voc(ring(FRAME)) for stem in ("1", "2", "3", "4 b")}


def lines(start, chosen):
    return "".join(f"{start}{name}\r\n" for name in PICTURES[chosen])


LISTS = {"a.txt": lines("./", slice(2)), "b.txt": lines("./", slice(2, 4))}


@pytest.mark.parametrize(
    "texts",
    [
        YOLO | LISTS | {"data.yaml": "names: [road]\ntrain: a.txt\nval: [b.txt]\ntest:"},
        YOLO | LISTS | {"data.yaml": "names: [road]\npath: /gone\ntrain: D:\\set\\a.txt\nval: /gone/b.txt"},
        YOLO | {"data.yaml": "names: [road]\ntrain: images/north\nval: [images/south, ../images/east]"},
        YOLO | {"data.yaml": "names: [road]\ntrain: images\nval: [images/south, images/east]"},
        YOLO | LISTS | {"obj.names": "road", "obj.data": "classes = 1\ntrain = data/a.txt\nvalid = data/b.txt\n"},
        YOLO | {"obj.names": "road", "train.txt": lines("data/", slice(2)), "test.txt": lines("/x/", slice(2, 4))},
        VOC | {"ImageSets/Main/trainval.txt": "1\n2\n", "ImageSets/Main/test.txt": "3\n4 b\n"},
        VOC | {"ImageSets/Main/Train.txt": "1\n2\n", "ImageSets/Main/Validation.txt": "3.jpg\neast/4 b\n"},
        VOC
        | {"ImageSets/Main/trainval.txt": "1\n2\n3\n4 b", "ImageSets/Main/val.txt": "3\n4 b\n9"}
        | {"ImageSets/Main/road_val.txt": "1 -1", "ImageSets/Segmentation/val.txt": "2"},
    ],
)
def test_parts_that_are_given_as_lists_are_kept_apart(tmp_path, texts):
    folder = data_set(tmp_path, texts, PICTURES)
    for split, stems in (("train", ["1", "2"]), ("val", ["3", "4 b"])):
        assert sorted(sample.picture.stem for sample in read_box_set(folder, ["road"], split=split)) == stems
    assert has_test_part(folder)


def test_a_data_yaml_elsewhere_leads_to_its_set(tmp_path):
    data_set(tmp_path / "set", YOLO, PICTURES)
    data_set(tmp_path, {"configs/mine.yaml": "names: [road]\npath: ../set\ntrain: images/north\nval: images/south"}, ())
    assert [each.picture.stem for each in read_box_set(tmp_path / "configs/mine.yaml", ["road"], split="val")] == ["3"]
