"""The errors that SampleScope raises on purpose."""


class SampleScopeError(ValueError):
    """Bad input. The message names the cause and the remedy, and can be shown to a user.

    Examples
    --------
    >>> try:
    ...     ss.GenerativeStudy(k=0)
    ... except ss.SampleScopeError as error:
    ...     print(error)
    k must be ... got 0.
    """


class SettingError(SampleScopeError):
    """A setting is unknown, out of range, or too large in combination with others."""


class FileError(SampleScopeError):
    """A file cannot be read or written."""


class TrialError(RuntimeError):
    """A trial raised an exception: a bug. The message names its seed, n and trial."""
