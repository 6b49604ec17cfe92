"""The habits of one engraver, drawn at random. Lengths are in staff spaces."""

from random import Random


class Style:
    def __init__(self, rng: Random) -> None:
        uniform = rng.uniform

        def sometimes(share: float, most: float) -> float:
            return uniform(0.15, 1) * most if rng.random() < share else 0.0

        self.line_width = uniform(75, 150)
        self.staff_gap = uniform(4.2, 9)
        self.system_gap = uniform(4.5, 11)
        self.clearance = uniform(-1.5, 2)  # between the notes of neighbouring staves
        self.staff_line = uniform(0.055, 0.19)
        self.ledger_line = self.staff_line * uniform(0.8, 2)
        self.ledger_overhang = uniform(0.02, 0.48)
        self.ledger_step = rng.choice((1, uniform(0.94, 1.15), uniform(1.05, 1.35)))
        self.barline = uniform(0.09, 0.28)
        self.thick_barline = uniform(0.4, 0.85)
        self.barlines_through = rng.random() < 0.9
        self.barlines_across_parts = rng.random() < 0.25
        self.opens_with_line = rng.random() < 0.93

        self.head_width = uniform(1.05, 1.52)
        self.whole_width = uniform(1, 1.45)  # times the other heads'
        self.small = uniform(0.55, 0.78)
        self.stem = uniform(0.07, 0.17)
        self.stem_length = uniform(2.7, 3.7)
        self.beamed_stem = uniform(1.9, 3.3)  # the shortest under a single beam
        self.stems_always_right = rng.random() < 0.025  # as in many old and handwritten copies
        self.stem_inset = 0.0  # from a head's edge toward its middle, as a share of its width
        self.beam = uniform(0.42, 0.72) if rng.random() < 0.93 else uniform(0.18, 0.38)
        self.beam_step = max(self.beam + uniform(0.1, 0.3), 0.6)
        self.beam_follows = uniform(0.35, 1.0)  # how much of the notes' slope it takes
        self.beam_slope = uniform(0.25, 0.75)
        self.knees = sometimes(0.25, 1)
        self.dot = uniform(0.14, 0.27)
        self.dot_gap = rng.choice((uniform(0.3, 0.8), uniform(0.5, 1.5)))
        self.accidental_gap = uniform(-0.15, 0.3)
        self.accidental_size = rng.choice((1, 1, uniform(0.75, 1.1)))
        self.accidental_overlap = rng.choice((0, 0, uniform(0, 0.45)))  # of those before one chord
        self.key_step = uniform(0.8, 1.25)

        self.quarter = uniform(1.8, 4.0)  # the room after a quarter note
        self.growth = uniform(0.15, 0.65)  # room grows as this power of the duration
        self.padding = rng.choice((uniform(-0.1, 0.15), uniform(0.05, 0.55)))
        self.bar_padding = uniform(0.5, 1.5)
        self.end_padding = rng.choice((0.4, uniform(-0.35, 0.5)))  # a flag may touch the barline
        self.uneven = rng.choice((0, 0.05, 0.12, 0.22))
        self.misaligned = rng.choice((0, 0, 0.06, 0.12, 0.28))
        self.centres_long_notes = rng.random() < 0.06
        self.shares_heads = uniform(0.6, 1)

        self.slur = uniform(0.1, 0.3)
        self.arch = uniform(0.6, 1.5)
        self.tuplet_numbers = rng.choice((1, 1, 0.6, 0.25, 0))
        self.tuplet_cover = rng.choice(("", "slur", "slur", "bracket"))
        self.finger_size = uniform(0.85, 1.4)
        self.text_size = uniform(1.2, 1.9)
        self.chord_face = rng.choice(("roman", "roman", "bold"))
        self.numbers_bars = rng.random() < 0.08
        self.mark_size = uniform(0.8, 1.15)

        # How often marks are added beyond those of the music itself.
        self.false_values = sometimes(0.65, 0.8)
        self.false_dots = sometimes(0.6, 0.3)
        self.accidentals = sometimes(0.85, 0.45)
        self.fingerings = sometimes(0.55, 0.6)
        self.articulations = sometimes(0.55, 0.5)
        self.ornaments = sometimes(0.5, 0.07)
        self.graces = sometimes(0.45, 0.08)
        self.slurs = sometimes(0.7, 0.35)
        self.dynamics = sometimes(0.9, 1)
        self.pedals = sometimes(0.3, 0.9)
        self.chord_symbols = sometimes(0.2, 1)
        self.pencil = sometimes(0.3, 1)
        self.fingers_beside = sometimes(0.4, 0.6)
        self.seconds = sometimes(0.3, 0.5)
        self.held_notes = sometimes(0.4, 0.7)

        self.by_hand = rng.random() < 0.24
        if self.by_hand:
            self.head_width, self.small = uniform(0.65, 1.15), uniform(0.5, 0.65)
            self.dot = uniform(0.12, 0.2)
            self.stem_length, self.beamed_stem = uniform(2, 3.5), uniform(1.8, 3)
            self.beam, self.beam_step, self.beam_slope = 0.3, uniform(0.55, 0.9), uniform(0.4, 0.9)
            self.ledger_overhang, self.ledger_step = uniform(0.25, 0.6), uniform(0.8, 1.15)
            self.stems_always_right = rng.random() < 0.15
            self.held_notes /= 3
            self.padding, self.uneven, self.misaligned = uniform(0.3, 1.3), 0.22, uniform(0.05, 0.5)
            self.stem_inset, self.key_step = rng.choice((0, 0, 0.2, 0.45)), uniform(0.9, 1.6)
            self.accidentals, self.false_dots = self.accidentals / 2, self.false_dots / 2
            self.seconds, self.pedals, self.chord_symbols = self.seconds / 2, 0, self.chord_symbols / 2
            self.accidental_gap, self.accidental_overlap = uniform(0.1, 0.5), 0
            self.false_values, self.fingerings, self.pencil = self.false_values / 2, self.fingerings / 4, 0
