"""Theory questions that are answered by computing.

`mentions` finds the musical things that a question names, and its cue words. Each `@calculation` asks for those
that it needs, and counts only if it has accounted for all of them. `solving` chains calculations and checks claims
and options, so a calculation deals with nothing but the plain, open form of its question.
"""
