"""Whether a stamp can be trusted."""

FUTURE_S = 0.1
"""How far a stamp may lie ahead of the clock."""
_OTHER_CLOCK_S = 30.0
_STRAGGLER_S = 0.5
"""A stamp up to this much older than the last is a repeat or a straggler; beyond that, the clock has jumped."""


def wrong_clock(stamp_s: float, now_s: float) -> str | None:
    if stamp_s - now_s > FUTURE_S:
        return "stamps from the future; check the clocks and use_sim_time"
    if now_s - stamp_s > _OTHER_CLOCK_S:
        return "stamps from another clock; check use_sim_time" if stamp_s else "stamps that are zero"
    return None


def is_straggler(stamp_s: float, last_s: float | None) -> bool:
    """Also true of the second copy from a driver that publishes both raw and compressed."""
    return bool(stamp_s) and last_s is not None and 0 <= last_s - stamp_s < _STRAGGLER_S
