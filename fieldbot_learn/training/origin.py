"""What a manifest says of the run that made its bundle."""

import subprocess
from pathlib import Path

from fieldbot_learn.training.recipe import Recipe
from fieldbot_perception.bundle import Origin, Parent, load_bundle

_CHECKOUT = Path(__file__).parents[2]


def origin_of(recipe: Recipe) -> Origin:
    """Folders are given by their last names only, since a bundle may be passed on."""
    parent = None
    if recipe.start_from:
        bundle = load_bundle(recipe.start_from)
        folder = bundle.folder.resolve()
        name = f"{folder.parent.name}/bundle" if folder.name == "bundle" else folder.name
        parent = Parent(name=name, sha256=bundle.manifest.sha256)
    return Origin(recipe=recipe.name, changed=recipe.changed, seed=recipe.seed, commit=_commit(), parent=parent)


def _commit() -> str | None:
    """Of Fieldbot's own checkout, not of a project that merely holds an installed copy."""
    if not (_CHECKOUT / ".git").exists():
        return None
    command = ["git", "-C", str(_CHECKOUT), "describe", "--always", "--dirty", "--abbrev=12", "--exclude=*"]
    try:
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()
    except (OSError, subprocess.CalledProcessError):
        return None
