"""Compiled models, kept on disk for the next start. Any of them may be deleted at any time."""

import hashlib
import mmap
import os
import tempfile
from contextlib import suppress
from pathlib import Path

MOST_KEPT = 24


class KeptModel:
    """Its file's name ends in its checksum, so one that a power cut has damaged is never run."""

    def __init__(self, *made_from: bytes) -> None:
        self._key = _checksum(b"".join(made_from))[:32]
        self._folder = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "fieldbot", "models")

    def read(self) -> mmap.mmap | None:
        for path in self._files():
            with suppress(OSError, ValueError), path.open("rb") as file:
                content = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
                if path.name.endswith(_checksum(content)):
                    with suppress(OSError):
                        os.utime(path)  # Those that have long been unused go first.
                    return content
        return None

    def write(self, content: bytes) -> None:
        """Where nothing can be written, each start compiles anew."""
        with suppress(OSError):
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            # Another process may have the file open, so it is replaced, not written over.
            with tempfile.TemporaryDirectory(dir=self._folder.parent) as scratch:
                (draft := Path(scratch, "model")).write_bytes(content)
                draft.replace(self._folder / f"{self._key}-{_checksum(content)}")
            for old in sorted(self._folder.iterdir(), key=os.path.getmtime)[:-MOST_KEPT]:
                old.unlink()

    def _files(self) -> list[Path]:
        with suppress(OSError):
            return list(self._folder.glob(f"{self._key}-*"))
        return []


def _checksum(content: bytes | mmap.mmap) -> str:
    return hashlib.sha256(content).hexdigest()
