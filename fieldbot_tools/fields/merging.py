"""Adds the shifts of one saved map to a field's file."""

from pathlib import Path

from fieldbot_nav.pickup.records import Mark, Shift, Standing, Visit
from fieldbot_nav.pickup.store import MapStore, write
from fieldbot_tools.fields.opening import opened


def merge(source: Path, field: MapStore) -> dict[str, int]:
    """All or nothing. A shift that the field has already is left out."""
    target = field.database
    with opened(source) as database, field.writing():
        known = {key for (key,) in target.execute("SELECT key FROM shifts")}
        shifts = [Shift(*row) for row in database.execute("SELECT * FROM shifts ORDER BY id")]
        new = [shift for shift in shifts if shift.key not in known]
        ids = {shift.id: number for number, shift in enumerate(new, field.next_id(Shift))}
        first_id, before = field.next_id(Visit), _count(field)
        write(target, (shift._replace(id=ids[shift.id]) for shift in new))
        marks = (Mark(*row) for row in database.execute("SELECT * FROM marks ORDER BY id"))
        write(target, (each._replace(id=None, shift=ids[each.shift]) for each in marks if each.shift in ids))
        visits = (Visit(*row) for row in database.execute("SELECT * FROM visits ORDER BY id"))
        write(
            target,
            (
                each._replace(id=number, shift=ids[each.shift], scrap=None, visits=1, standing=Standing.OPEN.value)
                for number, each in enumerate((each for each in visits if each.shift in ids), first_id)
            ),
        )
        field.settle_open(are_newest=False)
        added = _count(field) - before
        return {
            "new shifts": len(new),
            "known shifts": len(shifts) - len(new),
            "new scraps": added,
            "scraps seen again": field.next_id(Visit) - first_id - added,
        }


def _count(field: MapStore) -> int:
    return int(field.database.execute("SELECT count(*) FROM scraps").fetchone()[0])
