import pytest
from music21 import roman

from museagent.theory.harmony.model import CADENTIAL, MODES, NUMERALS
from museagent.theory.keys import Tonality
from museagent.theory.numerals import chord_of, numeral_of
from museagent.theory.tones import Tone


@pytest.mark.parametrize("mode", MODES)
def test_music21_reads_every_numeral_as_the_chord_that_is_meant(mode):
    key = Tonality(Tone(0), mode)
    misread = []
    for name, _ in NUMERALS[MODES.index(mode)]:
        plain = chord_of(name, key)
        for chord in map(plain.inverted, range(len(plain.tones))) if name != CADENTIAL else ():
            cautionary = roman.Minor67Default.CAUTIONARY
            numeral = numeral_of(chord, key)
            read = roman.RomanNumeral(numeral, "Cc"[key.is_minor], sixthMinor=cautionary, seventhMinor=cautionary)
            meant = ({tone.pitch_class for tone in chord.tones}, chord.lowest.pitch_class)
            if (set(read.pitchClasses), read.bass().pitchClass) != meant:
                misread.append((name, numeral))
    assert not misread
