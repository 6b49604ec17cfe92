"""Setting bare timed pitches as notation: hands, spelling, voices, ties and rests. MIDI and `notate` share it."""
