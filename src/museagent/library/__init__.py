"""The catalogue, and finding music in it. `records` holds the types and is quick to import."""
