"""Labelled pages from Verovio: `running` engraves a MusicXML file, and `pages` turns its SVG into drawings."""
