"""A calibration's folder, which several cameras and steps may share. Each replaces only its own earlier result."""

from collections.abc import Callable
from pathlib import Path

from fieldbot_core.config import load_settings
from fieldbot_core.errors import InputError
from fieldbot_core.schema import Tree, read_tree, write_tree
from fieldbot_core.settings import Settings
from fieldbot_tools.reports.folder import check_folder, drafting, move_in
from fieldbot_tools.reports.ownership import Result, checksum, earlier_files, read_list, write_list

SETTINGS_FILE = "machine.yaml"
_FILES = {"calibration": Path("camera.yaml"), "mount": Path("grid.jpg"), "delay_s": None}
"""By the setting that a step measures. The folder's list of files names each result as `camera.setting`."""


class Calibration:
    def __init__(self, out: Path, camera: str, key: str, overwrite: bool, config: Path | None) -> None:
        """Refuses at once what would have to be refused at the end."""
        self.out, self._camera, self._name = out, camera, f"{camera}.{key}"
        self._results = read_list(out)
        if not any(SETTINGS_FILE in result.names for result in self._results):
            self._results += _unlisted(out)
        measured = [name.split(".") for result in self._results for name in result.names]
        self._others = [name for name in measured if name[-1] in _FILES and name[0] != camera]
        is_new_camera = bool(self._others) and all(name[0] != camera for name in measured)
        check_folder(out, overwrite or is_new_camera)
        file = out / SETTINGS_FILE
        # Values that a user has changed are carried over from a config, but comments would not be.
        carried = config and config.resolve() == file.resolve() and "#" not in file.read_text("utf-8")
        if file.exists() and not self._wrote(file, SETTINGS_FILE) and not (carried and self._lists(SETTINGS_FILE)):
            raise InputError(f"{file} is yours, or has been changed since it was written; choose another folder")
        self.file = self._file_for(_FILES[key])
        """Where the step's lens or picture will be."""

    def save(self, settings: Settings, write: Callable[[Path], None] | None = None) -> None:
        """`write` is given the draft of `file`."""
        with drafting(self.out) as draft:
            (step := draft / "step").mkdir()
            (shared := draft / "shared").mkdir()
            if write:
                write(step / self.file.name)
            write_tree(self._merged(settings), shared / SETTINGS_FILE)
            write_list(self.out, self._results)
            move_in(step, self.out, [self._name], earlier_files(self.out, [self._name])[0])
            move_in(shared, self.out, [SETTINGS_FILE], set(self.out.glob(SETTINGS_FILE)))

    def _lists(self, name: str) -> bool:
        return any(name in result.names for result in self._results)

    def _wrote(self, file: Path, name: str) -> bool:
        sums = [result.files.get(file.name) for result in self._results if name in result.names]
        return file.is_file() and checksum(file) in sums

    def _file_for(self, plain: Path | None) -> Path:
        """The plain name, unless another camera or the user has taken it."""
        if plain is None:
            return self.out / SETTINGS_FILE
        choices = [self.out / plain, self.out / plain.with_stem(f"{plain.stem}-{self._camera}")]
        own = [file for file in choices if self._wrote(file, self._name)]
        if not (usable := own or [file for file in choices if not file.exists()]):
            raise InputError(f"{choices[1]} is yours, or has been changed since it was written; choose another folder")
        return usable[0]

    def _merged(self, settings: Settings) -> Tree:
        """The given settings, with what was measured here for the other cameras and the settings used for that."""
        tree = settings.model_dump(mode="json", exclude_unset=True, exclude_none=True)
        earlier = read_tree(self.out / SETTINGS_FILE) if self._others and (self.out / SETTINGS_FILE).exists() else {}
        self._keep(tree, earlier)
        if further := earlier.get("cameras"):
            self._keep(tree.setdefault("cameras", {}), further)
        return tree

    def _keep(self, tree: Tree, earlier: Tree) -> None:
        for section, values in earlier.items():
            if section != self._camera and isinstance(values, dict):
                measured = {key: values[key] for camera, key in self._others if camera == section and key in values}
                tree[section] = values | tree.get(section, {}) | measured


def _unlisted(out: Path) -> list[Result]:
    """Release 0.4.0 left no list. Its settings have no comment, and hold a measurement whose file lies beside them."""
    file, lens, grid = (out / name for name in (SETTINGS_FILE, "camera.yaml", "grid.jpg"))
    if not file.is_file() or b"#" in file.read_bytes():
        return []
    settings, found = load_settings(file), dict[str, list[Path]]()
    cameras = {name: getattr(settings, name) for name in ("front", "down")}
    mounted = [name for name, camera in cameras.items() if camera.mount]
    for name, camera in cameras.items():
        if lens.is_file() and camera.calibration and Path(camera.calibration).resolve() == lens.resolve():
            found[f"{name}.calibration"] = [lens]
        if grid.is_file() and camera.mount:
            found[f"{name}.mount"] = [grid] if mounted == [name] else []
        if camera.delay_s and [path.name for path in out.glob("[!.]*")] == [SETTINGS_FILE]:
            found[f"{name}.delay_s"] = []
    found |= {SETTINGS_FILE: [file]} if found else {}
    return [Result(names=[name], files={each.name: checksum(each) for each in files}) for name, files in found.items()]
