"""A driver may send each picture raw and compressed. The copy may be grey and comes first, so it is a spare."""

_AT_START, _AFTER_RAW = 2, 10


class SpareCopies:
    def __init__(self) -> None:
        self._to_skip = _AT_START

    def note_raw(self) -> None:
        self._to_skip = _AFTER_RAW

    def is_needed(self) -> bool:
        """Call it for each copy."""
        self._to_skip -= 1
        return self._to_skip < 0
