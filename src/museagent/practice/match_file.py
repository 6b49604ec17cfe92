"""A grading as a match file (version 1.0.0), which partitura and Parangonada read."""

import re
from fractions import Fraction

from museagent.practice.attempts import pickup_before
from museagent.practice.chart import Written, chart_score
from museagent.practice.results import GradedNote, Grading
from museagent.score import Meter, Moment, Score
from museagent.score.lookup import key_at
from museagent.score.pitch import ORDER_OF_SHARPS

TICKS_PER_QUARTER = 480
MICROSECONDS_PER_QUARTER = 500_000


def match_text(score: Score, grading: Grading, *, piece: str, player: str, score_name: str, take_name: str) -> str:
    """The score is unfolded as it was played, and a note's id ends with the attempt: `n12-2`.

    The format has no wrong notes: each is a deletion and an insertion.
    """
    info = {
        "matchFileVersion": "1.0.0",
        "piece": piece,
        "scoreFileName": score_name,
        "midiFileName": take_name,
        "composer": score.composer,
        "performer": player,
        "midiClockUnits": str(TICKS_PER_QUARTER),
        "midiClockRate": str(MICROSECONDS_PER_QUARTER),
    }
    lines = [f"info({name},{_plain(value)})." for name, value in info.items()]
    struck = chart_score(score, part=grading.assignment.part).struck
    matched = {
        (note.score_id, note.attempt): number for number, note in enumerate(grading.notes) if note.status == "matched"
    }
    passes = [bar for bar in grading.bars if bar.attempt]
    beats, measure = Fraction(0), 0
    in_force: dict[str, str] = {}
    for count, grade in enumerate(passes):
        bar = score.bars[grade.bar_index]
        meter, pickup = bar.meter or Meter(4, 4), pickup_before(score, grade.bar_index)
        if count == 0 and pickup:
            beats = -bar.length * meter.unit / 4
        if not pickup:
            measure += 1
        fifths = key_at(score, score.staves[-1], Moment(grade.bar_index, Fraction(0))).fifths
        for name, value in (("keySignature", _major_key(fifths)), ("timeSignature", str(meter))):
            if in_force.get(name) != value:
                in_force[name] = value
                lines.append(f"scoreprop({name},{value},{measure}:1,0,{float(beats):.4f}).")
        for written in struck[grade.bar_index]:
            number = matched.get((written.note.id, grade.attempt))
            if number is not None or not written.chord.hidden:
                played = "deletion" if number is None else _note(number, grading.notes[number])
                lines.append(f"{_score_note(written, grade.attempt, measure, pickup, beats, meter)}-{played}.")
        beats += bar.length * meter.unit / 4
    lines += [
        f"insertion-{_note(number, note)}." for number, note in enumerate(grading.notes) if note.status != "matched"
    ]
    return "\n".join(lines) + "\n"


def _score_note(written: Written, attempt: int, measure: int, pickup: Fraction, beats: Fraction, meter: Meter) -> str:
    pitch, chord, unit = written.pitch, written.chord, Fraction(4, meter.unit)
    beat, offset = divmod(pickup + chord.onset, unit)
    duration = Fraction(written.duration).limit_denominator(960)
    start = beats + chord.onset / unit
    accidental = "#" * pitch.alter + "b" * -pitch.alter or "n"
    attributes = f"v{chord.voice},staff{written.note.staff}" + (",grace" if chord.grace else "")
    name = re.sub(r"[^A-Za-z0-9_.-]", "_", written.note.id)
    place = f"{measure}:{beat + 1},{offset / 4},{duration / 4},{float(start):.4f},{float(start + duration / unit):.4f}"
    return f"snote({name}-{attempt},[{pitch.step},{accidental}],{pitch.octave},{place},[{attributes}])"


def _note(number: int, note: GradedNote) -> str:
    onset, offset = (
        round(time * TICKS_PER_QUARTER * 1e6 / MICROSECONDS_PER_QUARTER) for time in (note.onset, note.offset)
    )
    return f"note(n{number},{note.pitch},{onset},{offset},{note.velocity},0,0)"


def _major_key(fifths: int) -> str:
    signs, letter = divmod(fifths + 1, 7)
    return ORDER_OF_SHARPS[letter] + "#" * signs + "b" * -signs


def _plain(text: str) -> str:
    """Text that cannot end its line, in ASCII since readers assume their locale's encoding."""
    return " ".join(re.sub(r"[^\w .#'-]", " ", text, flags=re.ASCII).split()) or "-"
