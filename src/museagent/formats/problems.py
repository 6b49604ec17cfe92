"""What stops a file from being read."""


class FormatError(Exception):
    """Why some music cannot be read or written. The caller adds the file's name."""
