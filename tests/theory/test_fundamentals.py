from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from museagent.score import Meter, Pitch
from museagent.theory.chords import ChordName, name_chord
from museagent.theory.clefs import CLEFS, pitch_at, position_name, position_of
from museagent.theory.intervals import Interval
from museagent.theory.keys import Tonality, signature_tones
from museagent.theory.meters import meter_class, place_barlines, rank_meters
from museagent.theory.numerals import british, chord_of, common_chords, numeral_of
from museagent.theory.scales import Scale
from museagent.theory.tones import Tone, spell
from museagent.theory.transposition import sounding_interval
from museagent.theory.values import both_names

pitches = st.builds(Pitch, st.sampled_from("CDEFGAB"), st.integers(2, 6), st.integers(-1, 1))


def tones(text):
    return [Tone.parse(name) for name in text.split()]


@pytest.mark.parametrize(
    ("low", "high", "name", "inverted"),
    [
        ("C4", "E4", "major third", "minor sixth"),
        ("F4", "B4", "augmented fourth", "diminished fifth"),
        ("C#4", "Bb4", "diminished seventh", "augmented second"),
        ("C4", "C5", "perfect octave", "perfect unison"),
        ("A3", "C5", "minor tenth", "major sixth"),
    ],
)
def test_intervals_are_named_by_their_spelling(low, high, name, inverted):
    interval = Interval.between(Pitch.parse(high), Pitch.parse(low))
    assert (str(interval), str(interval.inverted)) == (name, inverted)


@given(pitches, pitches)
def test_an_interval_leads_from_the_lower_note_to_the_higher(first, second):
    low, high = sorted((first, second), key=lambda pitch: (pitch.diatonic, pitch.midi))
    interval = Interval.between(first, second)
    assert interval.above(low) == high
    assert Tone.of(low) + interval == Tone.of(high)


def test_there_is_no_major_fifth():
    with pytest.raises(ValueError, match="no major fifth"):
        Interval.named("major", 5)


def test_scales_and_signatures():
    assert spell(Scale(Tone.parse("G#"), "harmonic minor").tones) == "G♯, A♯, B, C♯, D♯, E, F♯♯"
    assert spell(Scale(Tone.parse("A"), "melodic minor").run(descending=True)) == "A, G, F, E, D, C, B, A"
    assert spell(signature_tones(Tonality(Tone.parse("F"), "minor").fifths)) == "B♭, E♭, A♭, D♭"
    assert str(Tonality(Tone.parse("E")).relative) == "C♯ minor"
    assert Tonality(Tone.parse("D"), "Dorian").fifths == 0


@pytest.mark.parametrize(
    ("notes", "symbol"),
    [("E G C", "C/E"), ("B D F Ab", "Bdim7"), ("F G B", "G7/F"), ("Ab C Eb F#", "Ger6"), ("C D# G", "Cm")],
)
def test_chords_are_named(notes, symbol):
    assert name_chord(tones(notes)).symbol == symbol


@pytest.mark.parametrize(
    ("key", "numeral", "symbol"),
    [
        ("C major", "V65/V", "D7/F#"),
        ("C minor", "viio7", "Bdim7"),
        ("A minor", "VII", "G"),
        ("A minor", "iiø65", "Bm7b5/D"),
        ("D major", "bVI", "Bb"),
        ("C major", "V7/IV", "C7"),
        ("E minor", "bII6", "F/A"),
    ],
)
def test_numerals_go_both_ways(key, numeral, symbol):
    tonic, mode = key.split()
    tonality = Tonality(Tone.parse(tonic), mode)
    assert chord_of(numeral, tonality) == ChordName.parse(symbol)
    assert numeral_of(ChordName.parse(symbol), tonality) == numeral


def test_british_numerals_and_pivots():
    c_major = Tonality(Tone(0))
    assert british(chord_of("V7b", c_major), c_major) == "V7b"
    assert [chord.symbol for chord in common_chords(c_major, c_major.shifted(1))] == ["C", "Em", "G", "Am"]


def test_meters():
    eighth, quarter = Fraction(1, 2), Fraction(1)
    assert meter_class(Meter(12, 8)) == "compound quadruple"
    assert rank_meters([[quarter, eighth, quarter, eighth]] * 2)[0] == Meter(6, 8)
    assert rank_meters([[quarter, quarter, eighth, eighth]] * 2)[0] == Meter(3, 4)
    assert place_barlines([quarter, 2 * quarter, 2 * quarter, quarter], Meter(3, 4)) == [2, 2]
    assert place_barlines([quarter, 3 * quarter, 3 * quarter], Meter(3, 4)) == [1, 1, 1]
    assert place_barlines([4 * quarter], Meter(3, 4)) is None
    assert both_names(Fraction(3, 2)) == "dotted quarter note (dotted crotchet)"


def test_clefs_and_transposing_instruments():
    assert str(pitch_at(CLEFS["alto"], 7)) == "F4"
    assert position_name(position_of(CLEFS["bass"], Pitch("C", 4))) == "first ledger line above the staff"
    assert str(sounding_interval("clarinet", Tone.parse("A")).above(Pitch("C", 5))) == "A4"
    assert str(sounding_interval("clarinet", Tone.parse("Eb")).above(Pitch("C", 5))) == "E♭5"
    assert str(sounding_interval("horn").above(Pitch("C", 5))) == "F4"
