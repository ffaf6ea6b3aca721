"""What earlier releases stored still opens. Each folder in `test/stored` is named for the commit that wrote it."""

import json
import shutil
import sqlite3
from contextlib import closing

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


def test_a_film_map_merges_into_a_field_once(fieldbot, run, tmp_path):
    before = (run / "film.sqlite").read_bytes()
    for _ in range(2):
        fieldbot("merge", run / "film.sqlite", "--into", tmp_path / "field.sqlite")
    fieldbot("export", tmp_path / "field.sqlite", "--out", tmp_path / "film.csv")
    merged, old = rows(tmp_path / "film.csv"), rows(run / "film.csv")
    assert [row | {"id": ""} for row in merged] == [row | {"id": ""} for row in old]
    film = json.loads((run / "summary.json").read_text())["film"]
    report = json.loads(fieldbot("report", tmp_path / "field.sqlite", "--json"))
    assert report["scraps_per_m2"] == film["scraps_per_m2"]
    assert "has format 1" in fieldbot("merge", tmp_path / "field.sqlite", "--into", run / "film.sqlite", status=2)
    assert (run / "film.sqlite").read_bytes() == before


def test_a_film_maps_fixes_place_its_scraps_on_the_globe(fieldbot, run, tmp_path):
    """It drove north from 40° N, 86° E, so a scrap to its left lies west. One fix is at 0°, 0°."""
    north_m, east_m = 111_034.6, 85_393.9
    fixes = [(1000 + x_m / 1.5, x_m, 0, 40 + x_m / north_m, 86) for x_m in range(20)]
    with closing(sqlite3.connect(run / "film.sqlite")) as database, database:
        database.executemany("INSERT INTO fixes VALUES (?, ?, ?, ?, ?)", [*fixes, (1003.1, 4.6, 0, 0, 0)])
    fieldbot("export", run / "film.sqlite", "--out", tmp_path / "film.geojson")
    features = json.loads((tmp_path / "film.geojson").read_text())["features"]
    for feature, row in zip(features, rows(run / "film.csv"), strict=True):
        place = [86 - float(row["y_m"]) / east_m, 40 + float(row["x_m"]) / north_m]
        assert feature["geometry"]["coordinates"] == pytest.approx(place, abs=2e-8)
        assert 0.02 <= feature["properties"]["accuracy_m"] < 0.15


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
