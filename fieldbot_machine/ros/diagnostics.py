"""A node's account of itself for `/diagnostics`."""

from collections import Counter

from fieldbot_machine.ros.outgoing import Fields

OK, WARN, ERROR = b"\x00", b"\x01", b"\x02"


class Health:
    def __init__(self, name: str) -> None:
        self._name = name
        self._faults: dict[str, str] = {}
        """By input: what was wrong with its last message."""
        self._dropped = 0
        self._counts: Counter[str] = Counter()
        self._rates_hz: dict[str, float] = {}
        self._needed: list[str] = []

    def need(self, what: str) -> None:
        """Warn while this input is silent."""
        self._needed.append(what)

    def count(self, what: str) -> None:
        self._counts[what] += 1

    def accept(self, what: str) -> None:
        self._faults.pop(what, None)

    def refuse(self, what: str, error: str) -> None:
        self._dropped += 1
        self._faults[what] = error

    def has_refused(self, what: str) -> bool:
        return what in self._faults

    def end_period(self, seconds: float) -> None:
        self._rates_hz = {
            what: self._counts[what] / seconds for what in (*self._needed, *self._rates_hz, *self._counts)
        }
        self._counts.clear()

    def status(self, warning: str | None, values: dict[str, object]) -> Fields:
        silent = [f"nothing arrives on {what}" for what in self._needed if not self._rates_hz.get(what)]
        warnings = [warning] if warning else silent
        values = (
            values
            | {f"{what} (Hz)": f"{rate:.1f}" for what, rate in self._rates_hz.items()}
            | {"dropped": self._dropped}
        )
        return {
            "name": self._name,
            "hardware_id": "fieldbot",
            "level": ERROR if self._faults else WARN if warnings else OK,
            "message": "; ".join(dict.fromkeys([*warnings, *self._faults.values()])) or "running",
            "values": [{"key": key, "value": str(value)} for key, value in values.items()],
        }
