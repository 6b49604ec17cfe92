"""MEI, common music notation."""
