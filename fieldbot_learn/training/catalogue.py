"""Where the recipes' data sets lie, and their licences."""

import os
from functools import cache
from pathlib import Path

from fieldbot_core.errors import InputError
from fieldbot_core.schema import Tree, read_tree

CATALOGUE = Path(__file__).parent / "recipes" / "_data-sets.yaml"


def data_folder(path: str) -> Path:
    folder = Path(os.environ.get("FIELDBOT_DATA", "../shared/data")) / path
    if not folder.exists():
        repository = _entry(path).get("repository")
        way_out = f"lay it out from {repository} as docs/training.md describes" if repository else "set FIELDBOT_DATA"
        raise InputError(f"the data set {folder} does not exist; {way_out}, or pass your own with --data")
    return folder


def licence_of(path: str) -> str:
    return str(_entry(path).get("licence", "not stated"))


def _entry(path: str) -> Tree:
    """That of the set which holds the folder."""
    return next((entry for name, entry in _entries().items() if Path(path).is_relative_to(name)), {})


@cache
def _entries() -> Tree:
    return read_tree(CATALOGUE)
