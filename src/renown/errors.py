"""The errors that users see."""


class RenownError(Exception):
    """Something that Renown could not do; the message gives the cause and the fix."""


class InputError(RenownError, ValueError):
    """A file, option or argument is wrong. The command line exits with status 2."""
