import random
from fractions import Fraction as F

import pytest

from museagent.bench.notation import compare
from museagent.errors import MuseAgentError
from museagent.formats import parse_score, score_bytes
from museagent.notate import notate
from museagent.notate.grid import named_meter
from museagent.score import Performance, PlayedNote
from museagent.score.lookup import struck_notes

WALTZ = """M:3/4
L:1/8
K:Eb
V:1
B2 | e4 g2 | f3 e d2 | c2 d2 e2 | B4 G2 | A3 B c2 | B2 e2 g2 | f2 =A2 d2 | e6 |
V:2 clef=bass
z2 | E,,2 [G,B,]2 [G,B,]2 | B,,,2 [F,A,]2 [F,A,]2 | A,,2 [E,A,]2 [E,A,]2 | E,,2 [E,G,]2 [E,G,]2 |
F,,2 [F,A,]2 [F,A,]2 | G,,2 [E,B,]2 [E,B,]2 | B,,,2 [F,B,]2 [F,_A,]2 | [E,,E,]6 |
"""


def played(score, quarter_s, slowing=0.0):
    def clock(time):
        return 2 + quarter_s * float(time) * (1 + slowing * float(time))

    rng = random.Random(0)
    pairs = [
        (PlayedNote(clock(n.start) + rng.gauss(0, 0.008), clock(n.start + n.duration * F(85, 100)), n.sounding.midi), n)
        for n in struck_notes(score)
    ]
    pairs.sort(key=lambda pair: pair[0].onset)
    return pairs, Performance(tuple(note for note, _ in pairs))


def test_a_waltz_that_slows_down_is_written_as_composed():
    truth = parse_score(WALTZ, ".abc")
    pairs, performance = played(truth, 0.5, slowing=0.004)
    score = notate(performance)
    assert min(compare(pairs, truth, score, performance).values()) > 95
    assert (score.bars[0].number, score.bars[0].length) == (0, 1)
    assert 100 < score.bars[0].marks[0].metronome.per_minute < 120


@pytest.mark.parametrize("count", [1, 2, 3, 150])
def test_any_notes_are_all_written_in_bars_that_add_up(count):
    rng = random.Random(count)
    onsets = sorted(rng.uniform(0, count / 5) + 60 * (rng.random() < 0.02) for _ in range(count))
    notes = tuple(PlayedNote(onset, onset + rng.expovariate(2), rng.randint(21, 108)) for onset in onsets)
    score = parse_score(score_bytes(notate(Performance(notes)), ".musicxml").decode(), ".musicxml")
    assert sorted(note.sounding.midi for note in struck_notes(score)) == sorted(note.pitch for note in notes)
    assert all(bar.length == bar.meter.length for bar in score.bars[1:])


def test_silence_is_refused():
    with pytest.raises(MuseAgentError, match="no notes"):
        notate(Performance(()))


@pytest.mark.parametrize(("meter", "beats_per_minute", "scale"), [("3/4", 120, 1), ("3/8", 120, F(1, 2))])
def test_a_given_meter_and_tempo_decide_the_values(meter, beats_per_minute, scale):
    truth = parse_score(WALTZ, ".abc")
    score = notate(played(truth, 0.5)[1], meter=named_meter(meter), beats_per_minute=beats_per_minute)
    assert {str(bar.meter) for bar in score.bars} == {meter}
    assert {note.start for note in struck_notes(score)} == {scale * note.start for note in struck_notes(truth)}


def test_cut_time_is_written_when_asked_for():
    truth = parse_score("M:2/2\nL:1/4\nK:C\n" + "[C,E]2 G c | [G,,d]2 B G |" * 4, ".abc")
    score = notate(played(truth, 0.4)[1], meter=named_meter("2/2"), beats_per_minute=75)
    assert [str(bar.meter) for bar in score.bars] == ["2/2"] * 8
    with pytest.raises(MuseAgentError, match="choose among 4/4"):
        named_meter("5/4")
