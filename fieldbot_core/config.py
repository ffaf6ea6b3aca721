"""Settings from a YAML file and overrides."""

from pathlib import Path

from fieldbot_core.jobs import USUAL_CAMERA
from fieldbot_core.schema import Tree, flatten, read_tree, validate, write_tree
from fieldbot_core.settings import Settings

_FILES = (
    "field.boundary",
    "pickup.map_folder",
    "sim.soil_photos",
    "sim.film_photos",
    "sim.people_photos",
    "site.folder",
    "line.folder",
    "cab.folder",
)
_FILES_OR_NAMES = tuple(f"{kind}.model" for kind in USUAL_CAMERA)


def load_settings(config: Path | None = None, overrides: Tree | None = None) -> Settings:
    """A relative path counts from the config file that holds it, and in an override from the working folder."""
    tree = read_tree(config) if config else {}
    if list(tree) == ["/**"] and isinstance(tree["/**"], dict):
        tree = tree["/**"].get("ros__parameters") or {}
    # A section with nothing under it is what remains when its lines are commented out.
    flat = {
        name: value for name, value in flatten(tree).items() if value is not None or name not in Settings.model_fields
    }
    flat = _anchored(flat, config.parent if config else Path()) | _anchored(overrides or {}, Path())
    return validate(Settings, flat, f"settings ({config})" if config else "settings")


def save_settings(settings: Settings, path: Path, only_given: bool = False) -> None:
    write_tree(settings.model_dump(mode="json", exclude_unset=only_given, exclude_none=only_given), path)


def changed(settings: Settings, section: str, **values: object) -> Settings:
    """`section` may also be a further camera's name."""
    if section in settings.cameras:
        camera = settings.cameras[section].model_copy(update=values)
        return settings.model_copy(update={"cameras": settings.cameras | {section: camera}})
    return settings.model_copy(update={section: getattr(settings, section).model_copy(update=values)})


def as_parameters(settings: Settings) -> Tree:
    """Dotted names and values; ROS has no parameter value for unset."""
    return flatten(settings.model_dump(mode="json", exclude_none=True))


def _anchored(flat: Tree, folder: Path) -> Tree:
    anchored = dict(flat)
    files = (*_FILES, *(name for name in flat if name.endswith(".calibration")))
    for name in (*files, *_FILES_OR_NAMES):
        if isinstance(value := flat.get(name), str) and value and not (name.endswith("folder") and value[0] == "~"):
            path = folder / Path(value.removeprefix("file://")).expanduser()
            if name in files or "/" in value or (path / "manifest.yaml").exists():
                anchored[name] = str(path.absolute())
    return anchored
