"""The error that a user can mend."""


class InputError(Exception):
    """A file, setting or message is unusable. The text names the thing, the cause and the way out."""
