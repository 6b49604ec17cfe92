"""Tools for the facts on the page, for recordings and for the library. Every module here is found by itself."""
