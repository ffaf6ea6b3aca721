"""A driver's leave to act. After a fault it has none until a person engages the gate again."""

import math

from fieldbot_core.causes import Cause, Reason
from fieldbot_core.field_settings import TOP_SPEED_M_S
from fieldbot_core.settings import GateSettings
from fieldbot_core.values import Drive


class Permit:
    def __init__(self, settings: GateSettings) -> None:
        self._limit_s = settings.max_silence_s
        self._engaged, self._heard_s = False, -math.inf
        self._fault: Reason | None = None

    def hear(self, engaged: bool, now_s: float) -> None:
        """A driver that starts under an engaged gate has missed the engagement, and so takes no part in it."""
        self._engaged = engaged
        if not self.holds(now_s) and not engaged:
            self._fault = None
        self._heard_s = now_s

    def holds(self, now_s: float) -> bool:
        if abs(now_s - self._heard_s) > self._limit_s:
            self.revoke(Reason(Cause.SILENT, "gate", {"limit_s": self._limit_s, "nodes": ["gate"]}))
        return self._engaged and self._fault is None

    def revoke(self, reason: Reason | None) -> None:
        if self._engaged and self._fault is None:
            self._fault = reason

    def request(self, problem: Reason | None, stamp_s: float) -> Drive | Reason:
        """For the gate: a sign of life that limits no speed, or a fault, repeated until the gate has stopped."""
        self.revoke(problem)
        return self._fault or problem or Drive(stamp_s, TOP_SPEED_M_S)
