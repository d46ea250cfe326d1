"""The errors that users are meant to read."""


class CastlistError(Exception):
    """Something that the user can mend. The message names the cause and the next step."""


class BadMediaError(CastlistError):
    """This file cannot be analysed, and trying again would not help."""
