"""The package's error and warning types."""


class MoodlexError(ValueError):
    """Invalid input or settings. The message is one line that names the cause and the fix."""


class MoodlexWarning(UserWarning):
    """The result is valid, but part of the input was ignored or replaced by a default."""
