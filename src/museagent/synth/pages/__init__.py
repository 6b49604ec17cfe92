"""Labelled pages: an engraver makes a `Drawing`, and `paint` turns it into pixels and labels."""
