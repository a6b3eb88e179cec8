"""The one error that users can cause."""


class InputError(ValueError):
    """A file, message or setting is wrong. The text is one line that names the cause."""
