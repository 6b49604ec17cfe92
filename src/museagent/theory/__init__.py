"""Music theory and analysis, as pure functions. Import from the module of each topic."""
