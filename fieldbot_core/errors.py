"""The errors that a user can mend."""

from fieldbot_core.causes import Cause, Reason


class InputError(Exception):
    """A file, setting or message is unusable. The text names the thing, the cause and the way out."""

    cause = Cause.BAD_INPUT

    def reason(self, source: str) -> Reason:
        """As the gate hears of it."""
        return Reason(self.cause, source, {"error": str(self)})


class SetupError(InputError):
    """A calibration, mount, frame or model is missing or impossible, so the next message will fare no better."""

    cause = Cause.SETUP


class StorageError(InputError):
    cause = Cause.STORAGE


class OdometryJumpError(InputError):
    cause = Cause.ODOMETRY_JUMPED


class ClockStillError(InputError):
    cause = Cause.CLOCK_STILL
