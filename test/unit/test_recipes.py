"""Recipes as files: their stages, their data sets, and those of earlier releases."""

import pytest

from fieldbot_core.errors import InputError
from fieldbot_core.schema import read_tree, write_tree
from fieldbot_learn.training.catalogue import data_folder, licence_of
from fieldbot_learn.training.recipe import RECIPES, Source, load_recipe, recipe_names
from fieldbot_perception.bundle import Architecture, load_bundle, shipped_names

FORMER = list(read_tree(RECIPES / "_former.yaml"))


def test_there_is_one_recipe_for_each_shipped_model_and_a_full_and_a_short_one_for_each_paper():
    papers = [name for name in recipe_names() if name.endswith("-paper")]
    assert len(papers) == 5
    assert sorted([*shipped_names(), *papers, *(f"{name}-short" for name in papers)]) == recipe_names()


@pytest.mark.parametrize("name", shipped_names())
def test_a_shipped_model_is_what_its_recipe_makes(name):
    stages, manifest = load_recipe(name).staged(), load_bundle(name).manifest
    last, shared = stages[-1], {"task", "network", "classes", "class_map", "input_size", "any_way_up"}
    assert last.model_dump(include=shared) == manifest.model_dump(include=shared)
    assert last.model_dump(include=set(Architecture.model_fields)) == manifest.architecture.model_dump()
    assert last.threshold in (None, manifest.thresholds.score)
    assert manifest.origin.recipe == name
    listed = {source.name for stage in stages for source in stage.train}
    assert listed == {source.name for source in manifest.training_data}
    parent = manifest.origin.parent
    assert (parent and parent.sha256) == (last.start_from and load_bundle(last.start_from).manifest.sha256)


@pytest.mark.parametrize("name", recipe_names())
def test_every_data_set_of_a_recipe_has_its_licence_listed(name):
    paths = {path for stage in load_recipe(name).staged() for source in stage.train for path in source.paths}
    assert "not stated" not in set(map(licence_of, paths))


def test_a_generated_set_carries_the_terms_of_all_that_goes_into_it():
    terms = Source(path="film/soil_residue_1m", generate=1, cutouts="film/taco_film/train").terms
    assert "AgAID" in terms
    assert "TACO" in terms


def test_a_missing_larger_set_says_where_to_get_it(tmp_path, monkeypatch):
    monkeypatch.setenv("FIELDBOT_DATA", str(tmp_path))
    with pytest.raises(InputError, match="axelcarlier/lsp"):
        data_folder("more/lsp")


def test_a_stage_inherits_from_the_one_before_and_a_change_holds_for_all(tmp_path):
    (tmp_path / "mine.yaml").write_text("extends: film\nstages: [{epochs: 2, crop_px: 64}, {optimiser: {kind: sgd}}]")
    stages = load_recipe(str(tmp_path / "mine.yaml"), {"epochs": 5}).staged()
    assert [(stage.epochs, stage.crop_px, stage.optimiser.kind) for stage in stages] == [
        (5, 288, "adamw"),
        (5, 64, "adamw"),
        (5, 64, "sgd"),
    ]


def test_a_mistake_in_a_later_stage_is_refused_at_once(tmp_path):
    (tmp_path / "mine.yaml").write_text("extends: film\nstages: [{epoch: 2}]")
    with pytest.raises(InputError, match=r"stage 2 .* did you mean epochs"):
        load_recipe(str(tmp_path / "mine.yaml"))


@pytest.mark.parametrize("name", FORMER)
def test_a_recipe_may_still_extend_one_of_release_0_4(name, tmp_path):
    (tmp_path / "mine.yaml").write_text(f"extends: {name}\nepochs: 77")
    recipe = load_recipe(str(tmp_path / "mine.yaml"))
    assert (recipe.epochs, recipe.train, recipe.stages) == (77, load_recipe(name).train, [])


@pytest.mark.parametrize("name", recipe_names())
def test_the_recipe_in_a_run_folder_reads_back_the_same(name, tmp_path):
    recipe = load_recipe(name, {"batch_size": 3})
    write_tree(recipe.model_dump(mode="json"), tmp_path / "recipe.yaml")
    assert load_recipe(str(tmp_path / "recipe.yaml")) == recipe
