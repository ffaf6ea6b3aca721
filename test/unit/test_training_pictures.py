"""Mosaics keep their labels true, and the teacher's knowledge reaches the student."""

import json
from dataclasses import replace

import numpy as np
import pytest

pytest.importorskip("torch")

import torch

from fieldbot_core.errors import InputError
from fieldbot_core.pictures import write_picture
from fieldbot_learn.datasets import IGNORED, BoxSample
from fieldbot_learn.training import mosaic
from fieldbot_learn.training.imitation import Imitation, unexplained
from fieldbot_learn.training.recipe import Source, load_recipe
from fieldbot_learn.training.sources import BoxSources
from fieldbot_learn.training.teacher import Teacher
from fieldbot_learn.training.teacher_models import teacher_model

from support import littered_picture


@pytest.mark.parametrize("seed", range(5))
def test_a_mosaics_boxes_lie_on_their_objects(seed, monkeypatch):
    monkeypatch.setattr(mosaic, "vary_light", lambda _, pixels: pixels)
    monkeypatch.setattr(mosaic, "vary_camera", lambda _, pixels, __: pixels)
    pixels = np.zeros((200, 300, 3), np.uint8)
    pixels[40:150, 30:110] = 255
    sample = BoxSample(None, np.array([[30.0, 40, 110, 150]]), np.array([0]), unlabelled=(1,))
    canvas, corners, _, unlabelled = mosaic.mosaic(np.random.default_rng(seed), lambda _: (sample, pixels), 320, 416)
    boxed = np.zeros((320, 320), bool)
    for x1, y1, x2, y2 in corners.round().astype(int):
        boxed[y1:y2, x1:x2] = True
    white = canvas[..., 0] > 200
    assert (boxed & white).sum() > 0.93 * (boxed | white).sum()
    assert unlabelled == {1}


def test_imitation_is_content_with_any_linear_mix_of_the_teachers_features():
    torch.manual_seed(0)
    teacher = torch.nn.functional.normalize(torch.randn(4, 6, 16, 16))
    mixed = torch.einsum("ab,nbyx->nayx", torch.randn(12, 6), teacher)
    assert unexplained(mixed, teacher) < 0.02
    assert unexplained(torch.randn(4, 12, 16, 16), teacher) > 0.95


def test_the_teacher_settles_an_ignored_box_only_where_it_is_sure(tmp_path):
    rows = [[0, 0, 40, 95, 0.99, 0], [100, 0, 140, 95, 0.6, 0]]
    (tmp_path / "model-labelled.json").write_text(f'{{"a.png": {rows}}}')
    corners = np.array([[0.0, 0, 40, 100], [100, 0, 140, 100]])
    sample = BoxSample("a.png", corners, np.array([IGNORED, IGNORED]), (None, None), (0, 1, 2))
    (taught,) = Teacher(load_recipe("people"), tmp_path).completed([sample])
    assert taught.corners[taught.class_ids == 0].tolist() == [[0, 0, 40, 95]]
    assert (taught.corners[taught.class_ids == IGNORED, 0] == 100).all()
    assert taught.unlabelled == ()


def test_a_bundle_teaches_its_classes_by_their_names(tmp_path):
    write_picture(tmp_path / "a.png", littered_picture()[0])
    sample = BoxSample(tmp_path / "a.png", np.empty((0, 4)), np.empty(0, int), (), (1,))
    recipe = load_recipe("film", {"teacher": "film", "classes": ["stone", "film"]})
    (taught,) = Teacher(recipe, tmp_path).completed([sample])
    assert set(taught.class_ids) - {IGNORED} == {1}
    with pytest.raises(InputError, match="film does not know the class stone"):
        Teacher(recipe, tmp_path / "other").completed([replace(sample, unlabelled=(0, 1))])


def test_a_network_that_holds_a_bundles_features_imitates_it_best():
    torch.manual_seed(0)
    recipe, pictures = load_recipe("people-paper-short", {"imitation": 1}), torch.randn(16, 3, 128, 128)
    own, imitation = teacher_model(recipe).features()(pictures), Imitation(recipe)
    assert 3 * imitation.loss(pictures, own) < imitation.loss(pictures, [torch.randn_like(each) for each in own])


@pytest.mark.parametrize(("with_objects", "kept"), [(True, "a"), (False, "bc"), (None, "abc")])
def test_a_taught_set_can_be_split_by_what_the_teacher_is_sure_of(tmp_path, with_objects, kept):
    found = {"a": [[0, 0, 9, 9, 0.99, 0]], "b": [[0, 0, 9, 9, 0.6, 0]], "c": []}
    for name in found:
        write_picture(tmp_path / f"set/{name}.png", np.zeros((16, 16, 3), np.uint8))
    labels = {str(tmp_path / f"set/{name}.png"): rows for name, rows in found.items()}
    (tmp_path / "model-labelled.json").write_text(json.dumps(labels))
    source = Source(path=str(tmp_path / "set"), negative=True, complete=[], taught=True, with_objects=with_objects)
    parts = BoxSources(load_recipe("appliance", {"test": []}), tmp_path).split(source)
    assert "".join(sample.picture.stem for part in parts for sample in part) == kept
