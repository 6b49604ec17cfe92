"""The JSON API, one module for each job of the page."""
