"""Which passes have been worked, which comes next, and the file that keeps this over a restart."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from fieldbot_core.errors import SetupError, StorageError
from fieldbot_core.files import replacing
from fieldbot_core.schema import read_text
from fieldbot_core.settings import Settings

WIDEST_SKIP = 10
_SKIPPED_SHARE = 0.02
"""A pass may be this much wider than the tool, so that 3 m takes four roads of 0.76 m and not three."""
_SEARCHED_PASSES = 11


def working_width_m(settings: Settings) -> float:
    return settings.field.working_width_m or settings.vehicle.body.width_m


def pass_width_m(settings: Settings) -> float:
    """A whole number of roads."""
    spacing_m = settings.lane.row_spacing_m
    return spacing_m * max(1, math.floor(working_width_m(settings) * (1 + _SKIPPED_SHARE) / spacing_m))


class Passes(BaseModel):
    """They are numbered across the field, from 0 for the first."""

    model_config = ConfigDict(allow_inf_nan=False)
    format_version: Literal[1] = 1
    width_m: float
    leftward: Literal[1, -1]
    """1 if the higher numbers lie to the left of the current pass, for one who drives it."""
    current: int = 0
    worked: set[int] = set()
    line: Annotated[list[float], Field(min_length=6, max_length=6)] | None = None
    """The current pass on the globe, as its survey saves it."""

    @classmethod
    def begin(cls, settings: Settings, file: Path | None) -> "Passes":
        """Where the file left off, if there is one."""
        new = cls(width_m=pass_width_m(settings), leftward=1 if settings.field.side == "left" else -1)
        if file is None or not file.exists():
            return new
        try:
            saved = cls.model_validate_json(read_text(file))
        except ValidationError as error:
            raise SetupError(
                f"{file} is damaged, or from a newer Fieldbot; delete it to begin the field anew"
            ) from error
        if abs(saved.width_m - new.width_m) > 1e-3:
            raise SetupError(
                f"{file} has passes {saved.width_m:.2f} m apart, but the settings give {new.width_m:.2f} m; "
                "restore field.working_width_m and lane.row_spacing_m, or delete it to begin the field anew"
            )
        return saved

    def save(self, file: Path) -> None:
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            with replacing(file) as draft:
                draft.write_text(self.model_dump_json(), encoding="utf-8")
        except OSError as error:
            raise StorageError(f"cannot write {file}: {error.strerror}") from error

    def left_m(self, number: int) -> float:
        """From the current pass to that one."""
        return self.leftward * (number - self.current) * self.width_m

    def number_at(self, left_m: float) -> int:
        return self.current + self.leftward * round(left_m / self.width_m)

    def take(self, number: int, turned_round: bool) -> None:
        self.current = number
        if turned_round:
            self.leftward = -1 if self.leftward > 0 else 1

    def remaining(self, count: int) -> list[int]:
        """After the current one."""
        return [number for number in range(count) if number not in self.worked and number != self.current]

    def choices(self, count: int, least_skip: int) -> Iterator[int]:
        """Best first: the lowest number, unless that would leave passes that lie too close together to turn into."""
        remaining = frozenset(self.remaining(count))
        near = sorted(number for number in remaining if abs(number - self.current) <= WIDEST_SKIP)
        dead_ends: set[tuple[int, frozenset[int]]] = set()

        def can_finish(number: int, rest: frozenset[int]) -> bool:
            if (number, rest) in dead_ends:
                return False
            onward = (each for each in sorted(rest) if least_skip <= abs(each - number) <= WIDEST_SKIP)
            if not rest or any(can_finish(each, rest - {each}) for each in onward):
                return True
            dead_ends.add((number, rest))
            return False

        poor = []
        for number in near:
            if least_skip == 1 or len(remaining) > _SEARCHED_PASSES or can_finish(number, remaining - {number}):
                yield number
            else:
                poor.append(number)
        yield from poor
