"""ABC's vocabulary. Where several names mean one sign, the first is the one written."""

ACCIDENTALS = {"__": -2, "_": -1, "=": 0, "^": 1, "^^": 2, "___": -3, "^^^": 3}
SHORTHANDS = {
    ".": "staccato",
    "~": "roll",
    "H": "fermata",
    "L": "accent",
    "M": "lowermordent",
    "O": "coda",
    "P": "uppermordent",
    "S": "segno",
    "T": "trill",
    "u": "upbow",
    "v": "downbow",
}
ARTICULATIONS = {
    "staccato": "staccato",
    "accent": "accent",
    ">": "accent",
    "emphasis": "accent",
    "marcato": "strong-accent",
    "^": "strong-accent",
    "tenuto": "tenuto",
    "wedge": "staccatissimo",
    "breath": "breath-mark",
    "upbow": "up-bow",
    "downbow": "down-bow",
    "open": "open-string",
    "thumb": "thumb-position",
    "snap": "snap-pizzicato",
    "plus": "stopped",
    "+": "stopped",
    "slide": "scoop",
}
ORNAMENTS = {
    "trill": "trill-mark",
    "mordent": "mordent",
    "lowermordent": "mordent",
    "pralltriller": "inverted-mordent",
    "uppermordent": "inverted-mordent",
    "turn": "turn",
    "turnx": "inverted-turn",
    "roll": "turn",
    "invertedturn": "inverted-turn",
}
JUMPS = {
    "D.C.": "D.C.",
    "dacapo": "D.C.",
    "D.C.alfine": "D.C. al Fine",
    "D.C.alcoda": "D.C. al Coda",
    "D.S.": "D.S.",
    "D.S.alfine": "D.S. al Fine",
    "D.S.alcoda": "D.S. al Coda",
    "dacoda": "To Coda",
    "fine": "Fine",
}
SPANS = {  # each is followed by ( or ); with the octaves of an octave line
    "<": ("crescendo", 0),
    "crescendo": ("crescendo", 0),
    ">": ("diminuendo", 0),
    "diminuendo": ("diminuendo", 0),
    "trill": ("trill", 0),
    "ped": ("pedal", 0),
    "8va": ("octave", 1),
    "8vb": ("octave", -1),
    "15ma": ("octave", 2),
    "15mb": ("octave", -2),
}
CLEFS = {
    "treble": ("G", 2),
    "bass": ("F", 4),
    "alto": ("C", 3),
    "tenor": ("C", 4),
    "G": ("G", 2),
    "F": ("F", 4),
    "C": ("C", 3),
}
MODES = {  # and how many fifths each one's signature is from the major on the same tonic
    "major": 0,
    "minor": -3,
    "ionian": 0,
    "aeolian": -3,
    "mixolydian": -1,
    "dorian": -2,
    "phrygian": -4,
    "lydian": 1,
    "locrian": -5,
}
TUPLET_TIMES = {2: 3, 3: 2, 4: 3, 6: 2, 8: 3}  # what a bare (p means; the others depend on the meter
