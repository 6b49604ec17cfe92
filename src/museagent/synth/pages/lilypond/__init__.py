"""Labelled pages from LilyPond: `running` has it list its pages, and `pages` turns a listing into drawings."""
