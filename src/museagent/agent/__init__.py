"""Questions and answers: typed tools, and the two controllers that choose among them."""
