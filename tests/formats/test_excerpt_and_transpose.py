from museagent.formats import parse_score
from museagent.score import BASS
from museagent.score.excerpt import excerpt
from museagent.score.transpose import transpose


def pitches(bar):
    return [str(note.pitch) for chord in bar.chords for note in chord.notes]


def test_an_excerpt_opens_with_the_signs_in_force(minuet):
    cut = excerpt(minuet, range(1, 3), staves=[2])
    first = cut.bars[0]
    assert (cut.staves, first.number, pitches(first), cut.spans) == ((1,), 1, ["G3"], ())
    assert (first.clefs[0].clef, first.keys[0].key.fifths) == (BASS, 1)


def test_transposing_moves_keys_notes_and_chord_symbols():
    (bar,) = transpose(parse_score('K:G\n"D7/F#"F ^c|', ".abc"), 2, 3).bars
    assert (bar.keys[0].key.fifths, pitches(bar), bar.marks[0].text) == (-2, ["A4", "E5"], "F7/A")
    assert [chord.notes[0].accidental for chord in bar.chords] == [False, True]


def test_a_key_with_too_many_sharps_is_respelled():
    (bar,) = transpose(parse_score("K:F#\nF|", ".abc"), 1, 2).bars
    assert (bar.keys[0].key.fifths, pitches(bar)) == (-4, ["A♭4"])
