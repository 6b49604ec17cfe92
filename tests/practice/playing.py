"""Small scores, and takes of them whose every note is known."""

from dataclasses import replace

from museagent.formats import parse_score
from museagent.score import Performance, PlayedNote
from museagent.score.lookup import struck_notes

RIGHT = [
    "G2 A2 B2 c2",
    "d2 F2 G4",
    "e2 d2 c2 B2",
    "A3 B A2 F2",
    "G2 B2 d2 g2",
    "f2 e2 d4-",
    "d2 c2 B2 z2",
    "z2 A2 F2 G2",
    "BcdB cdec",
    "defd g2 b2",
    "a2 f2 e2 ^c2",
    "d2 F2 G4",
]
LEFT = [
    "[G,B,]4 [E,G,]4",
    "[D,A,]4 [G,,G,]4",
    "C,4 E,4",
    "D,4 D,,4",
    "B,,4 G,,4",
    "A,,4 D,4",
    "E,4 G,2 z2",
    "z2 C,2 D,2 B,,2",
    "G,4 A,4",
    "B,4 E,4",
    "F,4 A,,4",
    "D,4 G,,4",
]


def abc(right=RIGHT, left=LEFT, header=""):
    return (
        (
            f"X:1\nT:Study\nM:4/4\nL:1/8\n{header}%%score {{1 | 2}}\nV:1 clef=treble\nV:2 clef=bass\nK:G\n"
            f"V:1\n{' | '.join(right)} |]\nV:2\n{' | '.join(left)} |]\n"
        )
        .replace("| |:", "|:")
        .replace(":| |", ":|")
    )


def study(right=RIGHT, left=LEFT, header=""):
    return parse_score(abc(right, left, header), ".abc")


def changed(bars, **by_number):
    """A copy of a hand's bars with some replaced: `changed(RIGHT, b3="e8")`."""
    return [by_number.get(f"b{number}", bar) for number, bar in enumerate(bars, 1)]


def play(score, *stretches, tempo=100, staves=(1, 2)):
    """Each stretch is a list of bar numbers played straight through; a pause follows. Returns notes and their ids."""
    notes, now, seconds = [], 1.0, 60 / tempo
    for stretch in stretches or [range(1, len(score.bars) + 1)]:
        order = [number - 1 for number in stretch]
        for timed in struck_notes(score, order):
            if timed.note.staff in staves and not timed.note.tied:
                onset = (
                    now + float(timed.start) * seconds + 0.004 * timed.note.staff - (0.07 if timed.chord.grace else 0)
                )
                offset = onset + max(float(timed.duration) * seconds * 0.97, 0.05)
                notes.append((PlayedNote(onset, offset, timed.sounding.midi, 60 + len(notes) % 5), timed.note.id))
        now += float(sum(score.bars[index].length for index in order)) * seconds + 1.5
    return sorted(notes, key=lambda pair: (pair[0].onset, pair[0].pitch))


def take(score, *stretches, **options):
    return Performance(tuple(note for note, _ in play(score, *stretches, **options)))


def retimed(performance, warp):
    return Performance(tuple(replace(n, onset=warp(n.onset), offset=warp(n.offset)) for n in performance.notes))


def errors(grading):
    return [(finding.kind, finding.bar, finding.text) for finding in grading.findings if finding.is_error]
