"""Questions whose form says more than their words: each is put again in plain words, to a tool that is named."""
