"""Multiple-choice theory questions that are answered by trying each option against the things named.

A calculation must account for every word that matters. A trial need not, as the kind of the options shows what is
asked; in return it counts only if exactly one option passes.
"""
