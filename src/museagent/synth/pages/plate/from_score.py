"""Turns bars of a score into a sketch."""

from collections.abc import Sequence
from fractions import Fraction

from museagent.score import Chord, Clef, Moment, Score
from museagent.score.lookup import clef_at, key_at
from museagent.synth.pages.plate.sketch import CLEF_GLYPHS, Event, Head, Measure, Sketch, SketchClef, point_stems
from museagent.vocabulary import GROUP_OF, MAX_POSITION, VALUES


def sketch_score(score: Score, indices: Sequence[int], staves: dict[int, int], parts: list[int]) -> Sketch:
    """The bars at `indices`, with each of the score's `staves` moved to a staff of the sketch (several may share one).

    Where staves share, the first one's clef is used.
    """
    leaders = {target: source for source, target in reversed(staves.items())}
    events: dict[str, Event] = {}
    measures: list[Measure] = []
    shown: dict[object, object] = {}

    def changed(what: object, value: object) -> bool:
        before, shown[what] = shown.get(what), value
        return before != value

    for index in indices:
        bar = score.bars[index]
        start = Moment(index, Fraction(0))
        clefs = {
            target: [
                (Fraction(0), clef_at(score, source, start)),
                *sorted(((c.onset, c.clef) for c in bar.clefs if c.staff == source and c.onset), key=lambda c: c[0]),
            ]
            for target, source in leaders.items()
        }
        measure = Measure(float(bar.length), [], barline="repeat_end" if bar.repeat_times else bar.barline)
        for target, changes in clefs.items():
            for onset, clef in changes:
                if onset < bar.length and changed(target, clef):
                    measure.clefs[target, float(onset)] = _sketch_clef(clef)
        if changed("key", fifths := key_at(score, min(staves), start).fifths):
            measure.fifths = max(-7, min(7, fifths))
        if bar.meter and changed("meter", bar.meter):
            measure.meter = (bar.meter.symbol,) if bar.meter.symbol else (str(bar.meter.beats), str(bar.meter.unit))
        for chord in bar.chords:
            if chord.staff in staves and not chord.hidden and (chord.value is None or chord.value in VALUES):
                voice = 100 * score.part_of(chord.staff).staves[0] + chord.voice
                events[chord.id] = event = _event(chord, voice, staves, clefs)
                measure.events.append(event)
        _order_graces(measure.events)
        point_stems(measure.events)
        if len(leaders) == len(staves):
            for chord in bar.chords:
                if chord.stem and chord.id in events:
                    events[chord.id].up = chord.stem == "up"
        measures.append(measure)
    for span in score.spans:
        if span.kind == "slur" and span.chords and all(name in events for name in span.chords):
            events[span.chords[0]].slur_to = events[span.chords[1]]
    return Sketch(parts, measures)


def _sketch_clef(clef: Clef) -> SketchClef:
    kind = f"clef_{clef.sign}" + {-1: "8vb", 1: "8va"}.get(clef.octave, "")
    return kind if kind in CLEF_GLYPHS else f"clef_{clef.sign}", 2 * (clef.line - 3)


def _event(chord: Chord, voice: int, staves: dict[int, int], clefs: dict[int, list[tuple[Fraction, Clef]]]) -> Event:
    heads = []
    for note in chord.notes:
        staff = staves.get(note.staff, staves[chord.staff])
        clef = next(clef for onset, clef in reversed(clefs[staff]) if onset <= chord.onset)
        accidental = max(-2, min(2, note.pitch.alter)) if note.accidental else None
        heads.append(Head(note.pitch.diatonic - clef.middle_line, staff, accidental, note.tie))
    while heads and abs(farthest := max((head.position for head in heads), key=abs)) > 15:
        for head in heads:
            head.position -= 7 if farthest > 0 else -7
        heads = [head for head in heads if abs(head.position) <= min(abs(farthest) - 1, MAX_POSITION)]
    marks = [*chord.articulations, *chord.ornaments, *["fermata"] * chord.fermata]
    lyric = chord.lyrics[0] if chord.lyrics else None
    return Event(
        round(float(chord.onset), 6),
        staves[chord.staff],
        voice,
        float(chord.value or 4),
        list({(head.staff, head.position): head for head in heads}.values()),
        dots=min(chord.dots, 3),
        tuplet=(chord.tuplet.actual, chord.tuplet.normal) if chord.tuplet else (1, 1),
        tuplet_start=bool(chord.tuplet and chord.tuplet.start),
        size=chord.grace or ("cue" if chord.cue else "normal"),
        grace_order=-1 if chord.grace else 0,
        beam=chord.beam,
        fills_bar=chord.value is None and not heads,
        marks=[mark for mark in marks if mark in GROUP_OF],
        arpeggio=chord.arpeggio,
        tremolo=min(chord.tremolo, 3),
        lyric=lyric.text + " -" * (lyric.syllabic in ("begin", "middle")) if lyric else "",
    )


def _order_graces(events: list[Event]) -> None:
    counts: dict[tuple[int, float], int] = {}
    for event in reversed(events):
        if event.grace_order:
            counts[event.voice, event.onset] = event.grace_order = counts.get((event.voice, event.onset), 0) - 1
