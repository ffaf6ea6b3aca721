"""A command replaces only what it wrote itself, and only once the new result is whole."""

import errno
import json
import subprocess
import sys
from pathlib import Path

import pytest

from fieldbot_core.errors import InputError
from fieldbot_tools.reports.folder import check_results, draft_of, new_results
from fieldbot_tools.reports.ownership import LIST_FILE

RUN = ("summary.json", "lane.csv", "snapshots")
OLD = {"summary.json": "old", "lane.csv": "old", "snapshots/1.jpg": "old"}
USERS = {"sensors/a.mcap": "mine", "events-2026.jsonl": "mine", "film-20260930-081500-4242.sqlite": "mine"}


def fill(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def contents(folder):
    files = [file for file in folder.rglob("*") if file.is_file() and file.name != LIST_FILE]
    return {file.relative_to(folder).as_posix(): file.read_text() for file in files}


def run(out, files, names=RUN, error=None, overwrite=True, **options):
    with new_results(out, overwrite, names, **options) as draft:
        fill(draft, files)
        if error:
            raise error


def test_a_new_result_replaces_the_old_one_and_nothing_else(tmp_path):
    run(tmp_path, OLD)
    run(tmp_path, {"scores.json": "another kind"}, ["scores.json"])
    fill(tmp_path, USERS)
    run(tmp_path, {"summary.json": "new"})
    assert contents(tmp_path) == USERS | {"summary.json": "new", "scores.json": "another kind"}
    assert not (tmp_path / "snapshots").exists()


def test_a_file_that_the_user_changed_is_theirs(tmp_path):
    run(tmp_path, OLD)
    fill(tmp_path, {"lane.csv": "odd"})
    with pytest.raises(InputError, match=r"lane\.csv has been changed"):
        check_results(tmp_path, True, RUN)
    run(tmp_path, {"summary.json": "new"}, ["summary.json"])
    assert contents(tmp_path) == {"summary.json": "new", "lane.csv": "odd"}


def test_refuses_before_the_work(tmp_path):
    run(tmp_path, OLD)
    fill(tmp_path, USERS)
    with pytest.raises(InputError, match=r"not empty.*--overwrite"):
        check_results(tmp_path, False, RUN)
    with pytest.raises(InputError, match="delete the input"):
        check_results(tmp_path, True, ["summary.json"], [tmp_path / "snapshots"])
    with pytest.raises(InputError, match="sensors is in the way"):
        check_results(tmp_path, True, [*RUN, "sensors"])
    check_results(tmp_path, True, RUN, [tmp_path, tmp_path / "sensors"])


def test_a_users_file_that_turns_up_meanwhile_costs_neither_result(tmp_path):
    def work():
        with new_results(tmp_path, False, RUN) as draft:
            fill(draft, {"lane.csv": "new"})
            fill(tmp_path, {"lane.csv": "mine"})

    with pytest.raises(InputError, match="the results are in"):
        work()
    assert contents(tmp_path) == {"lane.csv": "mine", "new-1/lane.csv": "new"}


@pytest.mark.parametrize("error", [KeyboardInterrupt(), InputError("no such model")])
def test_a_failure_leaves_the_folder_as_it_was(tmp_path, error):
    with pytest.raises(type(error)):
        run(tmp_path / "a" / "b", {"lane.csv": "half"}, error=error)
    assert list(tmp_path.iterdir()) == []
    run(tmp_path, OLD)
    with pytest.raises(type(error)):
        run(tmp_path, {"lane.csv": "half"}, error=error)
    assert contents(tmp_path) == OLD


@pytest.mark.parametrize("moves", range(5))
def test_an_interruption_while_files_move_leaves_the_old_result(tmp_path, monkeypatch, moves):
    run(tmp_path, OLD)
    rename, calls = Path.rename, iter(range(100))

    def interrupted(source, target):
        if next(calls) == moves:
            raise KeyboardInterrupt
        return rename(source, target)

    monkeypatch.setattr(Path, "rename", interrupted)
    with pytest.raises(KeyboardInterrupt):
        run(tmp_path, {"lane.csv": "new", "summary.json": "new"})
    assert contents(tmp_path) == OLD
    run(tmp_path, {"lane.csv": "new"})
    assert contents(tmp_path) == {"lane.csv": "new"}


def test_an_unfinished_result_is_kept_but_replaces_none(tmp_path):
    for text in ("first", "second"):
        with pytest.raises(KeyboardInterrupt):
            run(tmp_path, {"lane.csv": text}, error=KeyboardInterrupt(), keep_if=lambda draft: True)
    assert contents(tmp_path) == {"lane.csv": "first", "unfinished-1/lane.csv": "second"}


def test_a_full_disk_names_the_folder(tmp_path):
    with pytest.raises(InputError, match=f"{tmp_path}: No space left"):
        run(tmp_path, OLD, error=OSError(errno.ENOSPC, "No space left on device"))


def test_a_killed_command_leaves_nothing_in_the_way(tmp_path):
    script = (
        "import os, sys, pathlib; from fieldbot_tools.reports.folder import new_results\n"
        "with new_results(pathlib.Path(sys.argv[1]), False, ['lane.csv']) as draft:\n"
        "    (draft / 'lane.csv').write_text('half'); os.kill(os.getpid(), 9)"
    )
    assert subprocess.run([sys.executable, "-c", script, tmp_path], check=False).returncode == -9
    fill(draft := draft_of(tmp_path), {"summary.json": "early"})
    run(tmp_path, {"lane.csv": "new"}, overwrite=False, draft=draft)
    assert contents(tmp_path) == {"summary.json": "early", "lane.csv": "new"}


def test_a_run_without_a_list_is_known_by_its_summary(tmp_path):
    fill(tmp_path, USERS | {"summary.json": "{}", "lane.csv": "old", "overlay.mp4": "old"})
    with pytest.raises(InputError, match="in the way"):
        check_results(tmp_path, True, RUN)
    fill(tmp_path, {"summary.json": json.dumps({"format_version": 1})})
    run(tmp_path, {"summary.json": "new"})
    assert contents(tmp_path) == USERS | {"summary.json": "new"}


def test_a_list_cannot_claim_files_outside_its_folder(tmp_path):
    run(out := tmp_path / "out", OLD)
    fill(tmp_path, {"lane.csv": "old"})
    (out / LIST_FILE).write_text((out / LIST_FILE).read_text().replace('"lane.csv":', '"../lane.csv":'))
    run(out, {"summary.json": "new"}, ["summary.json"])
    assert (tmp_path / "lane.csv").read_text() == "old"
