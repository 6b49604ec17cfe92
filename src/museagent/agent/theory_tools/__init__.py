"""Tools for theory with no file, and for what is estimated about a score: keys, chords, cadences, form."""
