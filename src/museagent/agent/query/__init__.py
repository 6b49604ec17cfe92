"""Questions about particular notes, rests and signs, composed from their parts.

"On which beat is the second staccato note after the trill?" fits no fixed kind of question. `parsing` reads it as what
is asked (a beat) of a phrase (notes that pass a test, a position, an anchor that is a phrase itself), and gives up if
a word is left over that could change the meaning. `selecting` finds what a phrase names, and `answering` and
`relating` say what was asked of one phrase or of two.
"""
