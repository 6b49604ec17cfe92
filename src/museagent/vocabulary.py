"""What the page network is taught to see. The page generator, the trainer and the reader share it.

The order of every tuple is part of the weights: add at the end, and train again.
"""

STAFF_SPACE_PX = 10.0  # the scale at which the network sees a page

DYNAMICS = ("ppp", "pp", "p", "mp", "mf", "f", "ff", "fff", "sf", "sfz", "fz", "fp", "sfp", "rf", "rfz")
ARTICULATIONS = ("staccato", "staccatissimo", "accent", "strong-accent", "tenuto", "breath-mark")
ORNAMENTS = ("trill-mark", "turn", "inverted-turn", "mordent", "inverted-mordent")

# A symbol is a point. Each group has a heatmap; the kind is then read at the point.
GROUPS = {
    # At the centre of the head.
    "head": ("head",),
    # At the centre of the glyph, but a clef on its own line and a key's accidental on its line or space.
    "sign": (
        *("rest", "multi_rest", "bar_repeat"),
        *("clef_G", "clef_F", "clef_C", "clef_G8vb", "clef_G8va", "clef_F8vb"),
        *("key_sharp", "key_flat", "key_natural", "time_common", "time_cut"),
        *(f"time_{digit}" for digit in range(10)),  # the count over a multi-bar rest too
    ),
    # On the middle line of every staff that the barline crosses, midway between its outer strokes.
    "barline": ("single", "double", "final", "repeat_start", "repeat_end", "repeat_both"),
    # At the left end of the middle line.
    "start": ("staff_start",),
    # At the centre of the glyph or word.
    "mark": (
        *ARTICULATIONS,
        *ORNAMENTS,
        *("fermata", "segno", "coda", "pedal", "pedal_up", "8va", "8vb", "15ma"),
        *DYNAMICS,
        *(f"finger_{digit}" for digit in range(6)),
        *(f"tuplet_{digit}" for digit in range(10)),
        *("volta_1", "volta_2", "volta_3", "metronome"),  # a metronome's note: at its head, with a value
    ),
}
KINDS = ("nothing", *(kind for kinds in GROUPS.values() for kind in kinds))
GROUP_OF = {kind: group for group, kinds in GROUPS.items() for kind in kinds}

MAX_POSITION = 22
VALUES = (0, 8, 4, 2, 1, 1 / 2, 1 / 4, 1 / 8, 1 / 16, 1 / 32)  # in quarter notes; 0 where there is no such stem
TUPLETS = ((1, 1), (3, 2), (5, 4), (7, 4), (2, 3), (4, 3), None)  # actual and normal; None for any other

# A head may serve two voices, so these are read once for a stem up and once for a stem down.
# Rests and notes without a stem count as "up".
STEM_ATTRIBUTES: dict[str, tuple[object, ...]] = {
    "value": VALUES,
    "dots": (0, 1, 2, 3),
    "beam": (None, "begin", "continue", "end"),
    "tuplet": TUPLETS,  # whether or not its number is printed
}
FLAG = (False, True)
ATTRIBUTES: dict[str, tuple[object, ...]] = {
    "position": tuple(range(-MAX_POSITION, MAX_POSITION + 1)),  # half spaces above the middle line of its staff
    "accidental": (None, 1, -1, 0, 2, -2),
    "size": ("normal", "appoggiatura", "acciaccatura", "cue"),
    "tie": FLAG,
    "tied": FLAG,
    "slur_start": FLAG,
    "slur_end": FLAG,
    "arpeggio": FLAG,
    "tremolo": (0, 1, 2, 3),
    "link_above": (None, "line", "brace"),  # how a staff's start or a barline is joined to the next staff
    "link_below": (None, "line", "brace"),
    **{f"{name}_{way}": values for way in ("up", "down") for name, values in STEM_ATTRIBUTES.items()},
}

# Read for each symbol and each of its nearest neighbours: they share a stem, start together,
# follow one another in a voice (either way round), or hang from one beam.
RELATIONS = ("chord", "together", "successive", "beamed")
NEIGHBOURS = 32

# Long things are masks, and so are the parts of notes and signs.
REGIONS = (
    *("staff", "middle_line", "words", "lyrics", "chord_symbol"),
    *("crescendo", "diminuendo", "octave_line", "volta_line", "pedal_line", "trill_line"),
    *("sharp", "flat", "natural", "dot", "beam", "curve", "ledger", "g_clef", "f_clef"),
)
