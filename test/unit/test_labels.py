"""Users' label files, as their tools and systems really save them."""

import json

import numpy as np
import pytest
from PIL import Image

from fieldbot_core.errors import InputError
from fieldbot_core.pictures import write_picture
from fieldbot_core.values import Boxes
from fieldbot_learn.box_scores import FALSE_ALARM, NEITHER, judge
from fieldbot_learn.datasets import read_box_set, read_mask_set

from support import DATA, needs_data

BOX = [10, 5, 30, 25]
VOC = """<annotation><filename>C:\\old\\other.jpg</filename><size><width>{w}</width><height>{h}</height></size><object>
<name>{label}</name><difficult>Unspecified</difficult><part><name>hand</name></part>
<bndbox><xmin>{0}</xmin><ymin>{1}</ymin><xmax>{2}</xmax><ymax>{3}</ymax></bndbox></object></annotation>"""


def files(form, box, label, name, size=(80, 40)):
    x1, y1, x2, y2 = box
    width, height = size
    stem, windows_name = name.rpartition(".")[0], f"D:\\data\\images\\{name}"
    line = f"0 {(x1 + x2) / 2 / width} {(y1 + y2) / 2 / height} {(x2 - x1) / width} {(y2 - y1) / height}\n\n"
    shape = {"label": label, "points": [[x1, y1], [x2, y2]], "shape_type": "rectangle"}
    labelme = {"shapes": [shape], "imagePath": windows_name, "imageWidth": width, "imageHeight": height}
    coco = {
        "categories": [{"id": 7, "name": label}],
        "images": [{"id": 1, "file_name": windows_name, "width": width, "height": height}],
        "annotations": [{"image_id": 1, "category_id": 7, "bbox": [x1, y1, x2 - x1, y2 - y1]}],
    }
    return {
        "voc": {f"Annotations/{stem}.xml": VOC.format(*box, label=label, w=width, h=height)},
        "ultralytics": {f"labels/{stem}.txt": line, "data.yaml": f"names:\n  0: {label}\n"},
        "darknet": {f"images/{stem}.txt": line, "obj.names": f"{label}\n"},
        "labelme": {f"images/{stem}.json": json.dumps(labelme, ensure_ascii=False, indent=1)},
        "coco": {"annotations/instances_default.json": json.dumps(coco, ensure_ascii=False, indent=1)},
    }[form]


def data_set(folder, texts, name="a.jpg", orientation=1):
    (folder / "images").mkdir()
    exif = Image.Exif()
    exif[0x0112] = orientation
    pixels = np.zeros((40, 80, 3), np.uint8)
    pixels[5:25, 10:30] = 255
    Image.fromarray(pixels).save(folder / "images" / name, "JPEG", exif=exif)
    for path, text in texts.items():
        (folder / path).parent.mkdir(exist_ok=True)
        (folder / path).write_bytes(text.encode())
    return folder


FORMS = pytest.mark.parametrize("form", ["voc", "ultralytics", "darknet", "labelme", "coco"])


@FORMS
@pytest.mark.parametrize(("box", "read"), [(BOX, BOX), ([30, 25, 10, 5], BOX), ([60, -4, 90, 20], [60, 0, 80, 20])])
def test_a_box_reads_the_same_from_every_format_as_saved_on_windows(tmp_path, form, box, read):
    texts = {
        path: "\ufeff" + text.replace("\n", "\r\n") for path, text in files(form, box, "地膜", "棉田 1.2.JPG").items()
    }
    texts |= {"__MACOSX/._junk.xml": "\0", "images/._junk.json": "\0"}
    (sample,) = read_box_set(data_set(tmp_path, texts, "棉田 1.2.JPG"), ["地膜"])
    assert sample.corners == pytest.approx(np.array([read]))


@pytest.mark.parametrize("orientation", [5, 6, 7, 8])
@pytest.mark.parametrize("form", ["voc", "labelme", "coco"])
def test_labels_drawn_before_the_exif_turn_are_turned_with_the_picture(tmp_path, form, orientation):
    (sample,) = read_box_set(data_set(tmp_path, files(form, BOX, "film", "a.jpg"), orientation=orientation), ["film"])
    rows, columns = np.nonzero(sample.read()[..., 0] > 128)
    assert sample.corners[0].tolist() == [columns.min(), rows.min(), columns.max() + 1, rows.max() + 1]


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (
            {"labels/a.txt": "0 0,5 0,5 0,2 0,2", "data.yaml": "names: [film]"},
            "line 1 must be numbers with decimal points",
        ),
        ({"labels/a.txt": "0 20 15 20 20", "data.yaml": "names: [film]"}, "as shares of the picture"),
        ({"labels/a.txt": "3 .5 .5 .2 .2", "data.yaml": "names: [film]"}, "has class 3"),
        ({"labels/a.txt": "0 .5 .5 .2 .2"}, "no class names"),
        (files("voc", BOX, "film", "a.jpg") | files("coco", BOX, "film", "a.jpg"), "both coco and voc"),
        (files("voc", BOX, "film", "b.jpg"), "no picture of the same name"),
        (files("labelme", BOX, "film", "a.jpg", (160, 80)), "is 80x40 when upright"),
        (files("coco", BOX, "mulch", "a.jpg"), "it has mulch. Use --map"),
    ],
)
def test_an_ambiguous_set_gets_a_message(tmp_path, texts, message):
    with pytest.raises(InputError, match=message):
        read_box_set(data_set(tmp_path, texts), ["film"])


def test_pictures_without_a_yolo_file_are_empty_and_frames_keep_their_order(tmp_path):
    data_set(tmp_path, files("ultralytics", BOX, "film", "10.jpg"), "10.jpg")
    write_picture(tmp_path / "images/2.png", np.zeros((8, 8, 3), np.uint8))
    assert [(sample.picture.stem, len(sample.corners)) for sample in read_box_set(tmp_path, ["film"])] == [
        ("2", 0),
        ("10", 1),
    ]


def test_a_class_that_a_set_does_not_label_raises_no_false_alarm_there(tmp_path):
    folder = data_set(tmp_path, files("voc", BOX, "Digger", "a.jpg"))
    (sample,) = read_box_set(folder, ["person", "vehicle"], class_map={"vehicle": ["digger"]})
    found = Boxes(0, np.array([[50.0, 5, 70, 25]] * 2), np.ones(2), np.array([0, 1]))
    assert judge(sample, found)[0].tolist() == [NEITHER, FALSE_ALARM]


def test_road_polygons_become_a_mask(tmp_path):
    (sample,) = read_mask_set(data_set(tmp_path, files("labelme", BOX, "Road", "a.jpg")))
    pixels, mask = sample.read()
    assert np.mean((mask > 0) == (pixels[..., 0] > 128)) > 0.98


@needs_data
def test_every_sample_of_users_files_gives_the_expected_values(fieldbot):
    for name, expected in json.loads((DATA / "formats/expected.json").read_text(encoding="utf-8")).items():
        inner = expected.get("file") or expected.get("path") or ""
        for path in {DATA / "formats" / name, DATA / "formats" / name / inner}:
            found = json.loads(fieldbot("inspect", path, "--json"))
            for key in {"images", "boxes", "boxes_per_class", "image_topics"} & set(expected):
                assert found[key] == expected[key], name
            assert expected.get("other_topics", {}).items() <= found.get("other_topics", {}).items()
            for camera, values in expected.get("cameras", {}).items():
                own = found.get("cameras", {camera: found})[camera]
                assert all(own[key] == value for key, value in values.items() if key != "distortion_model"), name
