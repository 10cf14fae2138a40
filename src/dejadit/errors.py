"""The one exception that callers are meant to catch."""


class DejaditError(Exception):
    """Bad input or a missing resource. The message names the cause and what to do about it."""
