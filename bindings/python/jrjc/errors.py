"""What jrjc raises and warns of."""


class Error(Exception):
    """The base of all that jrjc raises."""


class InputError(Error, ValueError):
    """Bad arguments, model, manifest or data. The message starts with the place, where there is one."""


class RunError(Error, RuntimeError):
    """A failure while running or writing."""


class UnreliableWarning(UserWarning):
    """The verdict is not clean, so the results should not be trusted."""
