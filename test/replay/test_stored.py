"""What earlier releases stored still opens. Each folder in `test/stored` is named for the commit that wrote it."""

import json
import shutil

import pytest

from fieldbot_core.config import load_settings
from fieldbot_core.schema import flatten, read_tree, validate
from fieldbot_perception.bundle import Manifest
from fieldbot_watch.journal import Journal

from support import ROOT, rows

STORED = ROOT / "test/stored"


@pytest.fixture
def run(tmp_path):
    return shutil.copytree(STORED / "2b3a65d/run", tmp_path / "old")


@pytest.mark.parametrize("file", sorted(STORED.glob("*/*/config.yaml")), ids=lambda file: file.parts[-3])
def test_a_config_keeps_every_value(file):
    assert flatten(read_tree(file)).items() <= flatten(load_settings(file).model_dump(mode="json")).items()


@pytest.mark.parametrize("file", sorted(STORED.glob("*/manifest.yaml")), ids=lambda file: file.parent.name)
def test_a_manifest_keeps_every_value(file):
    tree = read_tree(file)
    kept = validate(Manifest, tree, file).model_dump(mode="json", exclude_unset=True)
    assert kept == tree


def test_a_film_map_exports_whole(fieldbot, run, tmp_path):
    fieldbot("export", run / "film.sqlite", "--out", tmp_path / "film.csv")
    assert rows(tmp_path / "film.csv") == rows(run / "film.csv") != []


def test_a_run_folder_can_be_compared_and_overwritten(fieldbot, run, tmp_path):
    short = ["sim", "seedlings", "--set", "sim.length_m=0.5", "--out"]
    fieldbot(*short, tmp_path / "new")
    fieldbot("compare", run, tmp_path / "new", "--out", tmp_path / "both.html")
    assert "true_film.scraps" in (tmp_path / "both.html").read_text()
    fieldbot(*short, run, "--overwrite")
    assert "stops" in json.loads((run / "summary.json").read_text())
    assert not (run / "film.sqlite").exists()


def test_a_log_is_carried_on(tmp_path):
    log = shutil.copytree(STORED / "55da4f2/line", tmp_path / "line") / "decisions.jsonl"
    Journal(log).write({"label": "fridge"}, None)
    entries = [json.loads(line) for line in log.read_text().splitlines()]
    assert [(each["label"], each["format_version"]) for each in entries] == [("tv", 1), ("fridge", 1)]
