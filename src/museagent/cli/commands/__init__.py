"""One module a command. They import the heavy packages only when run, so that `--help` is quick."""
