"""Tools for a recording, graded against its score."""
