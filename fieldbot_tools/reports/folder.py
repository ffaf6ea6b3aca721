"""A command may replace only what it wrote itself, and only once the new result is whole."""

import os
import re
import shutil
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from uuid import uuid4

import psutil

from fieldbot_core.errors import InputError
from fieldbot_core.files import replacing
from fieldbot_core.pictures import is_picture
from fieldbot_tools.reports.console import printable
from fieldbot_tools.reports.ownership import LIST_FILE, Result, checksum, earlier_files, files_in, read_list, write_list

_DRAFT = re.compile(r"\.draft-(?P<process>[0-9]{1,9})-[0-9a-f]{8}")


def check_file(file: Path, overwrite: bool) -> None:
    if file.exists() and not overwrite:
        raise InputError(f"{file} already exists; choose another name, or pass --overwrite")


@contextmanager
def new_file(file: Path, overwrite: bool, mark: bytes) -> Iterator[Path]:
    """Gives a draft of one file. It replaces only a file that holds `mark`, as those of this command do."""
    check_file(file, overwrite)
    if file.exists() and not (file.is_file() and file.stat().st_size < 10**8 and mark in file.read_bytes()):
        raise InputError(f"{file} is in the way, and this command did not write it; move it, or choose another name")
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with replacing(file) as draft:
            yield draft
    except OSError as error:
        raise InputError(f"cannot write {file}: {error.strerror}; mend that, or choose another place") from error


def is_empty(folder: Path) -> bool:
    return not folder.is_file() and all(map(_is_bookkeeping, folder.glob("*")))


def check_folder(folder: Path, overwrite: bool) -> None:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file, but the results need a folder; choose another name")
    if not overwrite and not is_empty(folder):
        raise InputError(f"{folder} is not empty; choose another folder, or pass --overwrite")


def check_results(out: Path, overwrite: bool, names: Sequence[str], inputs: Sequence[Path] = ()) -> None:
    """Refuses before the work starts. `names` are the files, folders or patterns that the run will write in `out`."""
    check_folder(out, overwrite)
    own, changed = earlier_files(out, names)
    taken = [path for name in names for path in out.glob(name)]
    for path in inputs:
        real = path.resolve()
        if out.resolve() in real.parents and any(each.resolve().is_relative_to(real) for each in (*own, *taken)):
            raise InputError(f"overwriting {out} would delete the input {path}; choose another folder")
    for path in taken:
        inside = files_in(path) if path.is_dir() and not path.is_symlink() else [path]
        if edited := sorted(changed.intersection(inside)):
            raise InputError(f"{edited[0]} has been changed since it was written; move it, or choose another folder")
        if own.isdisjoint(inside) and any(not file.name.startswith(".") for file in inside):
            raise InputError(
                f"{path} is in the way, and this command did not write it; move it, or choose another folder"
            )


def draft_of(out: Path) -> Path:
    """It lies inside `out`, so that its files move into place without a copy."""
    return out / f".draft-{os.getpid()}-{uuid4().hex[:8]}"


def never(_: Path) -> bool:
    return False


@contextmanager
def new_results(
    out: Path,
    overwrite: bool,
    names: Sequence[str],
    inputs: Sequence[Path] = (),
    draft: Path | None = None,
    keep_if: Callable[[Path], bool] = never,
) -> Iterator[Path]:
    """Gives a draft folder, whose files replace the earlier result once the block has ended well.

    After a failure, a draft that `keep_if` accepts is kept, but never in place of an earlier result.
    """
    check_results(out, overwrite, names, inputs)
    with drafting(out, draft) as draft:
        try:
            yield draft
        except BaseException:
            if draft.is_dir() and keep_if(draft):
                if any(earlier_files(out, names)) or _obstacle(draft, out, set()):
                    print(printable(f"What was done is in {_set_aside(draft, out, 'unfinished')}"), file=sys.stderr)
                else:
                    move_in(draft, out, names, set())
            raise
        own = earlier_files(out, names)[0]
        if obstacle := _obstacle(draft, out, own):
            aside = _set_aside(draft, out, "new")
            raise InputError(f"{obstacle} is in the way, and this command did not write it; the results are in {aside}")
        move_in(draft, out, names, own)


@contextmanager
def drafting(out: Path, draft: Path | None = None) -> Iterator[Path]:
    """Gives a draft folder, and leaves no trace of it. Drafts of killed commands go once this one has ended well."""
    draft = draft or draft_of(out)
    created = [folder for folder in (out, *out.parents) if not folder.exists()]
    try:
        draft.mkdir(parents=True, exist_ok=True)
        yield draft
        for path in out.iterdir():
            if (match := _DRAFT.fullmatch(path.name)) and not psutil.pid_exists(int(match["process"])):
                shutil.rmtree(path, ignore_errors=True)
    except OSError as error:
        elsewhere = error.filename and out.absolute() not in Path(str(error.filename)).absolute().parents
        cause = error if elsewhere else error.strerror or error
        raise InputError(f"cannot write the results to {out}: {cause}; mend that, or choose another folder") from error
    finally:
        shutil.rmtree(draft, ignore_errors=True)
        _remove_if_empty(created)


def _is_bookkeeping(path: Path) -> bool:
    return path.name == LIST_FILE or bool(_DRAFT.fullmatch(path.name))


def _obstacle(draft: Path, out: Path, own: set[Path]) -> Path | None:
    for path in sorted(draft.rglob("*")):
        target = out / path.relative_to(draft)
        if os.path.lexists(target) and target not in own and not (path.is_dir() and target.is_dir()):
            return target
    return None


def _set_aside(draft: Path, out: Path, word: str) -> Path:
    return draft.rename(next(path for number in count(1) if not (path := out / f"{word}-{number}").exists()))


def move_in(draft: Path, out: Path, names: Sequence[str], own: set[Path]) -> None:
    """Puts the draft's files in place of `own`.

    Until all have moved, the list claims both results' files, so that a kill leaves none that look like a user's.
    """
    new = Result(
        names=list(names), files={file.relative_to(draft).as_posix(): checksum(file) for file in files_in(draft)}
    )
    before, old = read_list(out), draft / f".old-{uuid4().hex}"
    moves = [(file, old / file.relative_to(out)) for file in own]
    # Labels go before their pictures.
    moves += [(draft / name, out / name) for name in sorted(new.files, key=lambda name: is_picture(Path(name)))]
    unlisted = Result(names=new.names, files={file.relative_to(out).as_posix(): checksum(file) for file in own})
    write_list(out, [*before, unlisted, new])
    started = []
    try:
        for source, target in moves:
            target.parent.mkdir(parents=True, exist_ok=True)
            started.append((source, target))
            source.rename(target)
    except BaseException:
        for source, target in reversed(started):
            if not source.exists():
                target.rename(source)
        raise
    write_list(out, [*(result for result in before if set(result.names).isdisjoint(names)), new])
    _remove_if_empty(sorted({folder for file in own for folder in file.parents if out in folder.parents}, reverse=True))


def _remove_if_empty(folders: Sequence[Path]) -> None:
    for folder in folders:
        with suppress(OSError):
            folder.rmdir()
