"""Failures that a user can fix."""


class RetrolintError(Exception):
    """The message names the cause and the fix. The CLI prints it without a traceback and exits with 2."""
