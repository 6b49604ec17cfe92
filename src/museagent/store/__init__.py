"""The user's one SQLite database: readings, conversations, takes and the library."""
