"""ABC 2.1, with the common extensions for several staves."""
