"""What stops a file from being read."""

MAX_FILE_BYTES = 100_000_000  # also what an archive may expand to


class FormatError(Exception):
    """Why some music cannot be read or written. The caller adds the file's name."""
