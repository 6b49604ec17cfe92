"""Reads sheet music, hears piano playing, and answers with the bars that prove the answer."""
