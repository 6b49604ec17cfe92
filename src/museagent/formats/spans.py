"""Tying spans to chords, for formats that hang them on notes."""

from museagent.score import Chord, Moment, Score, Span


def end_chords(score: Score, span: Span) -> tuple[Chord, Chord] | None:
    """The first and last chord under a span: those it names, else the nearest on its staff."""
    indices = range(max(0, span.start.bar_index), min(span.end.bar_index + 1, len(score.bars)))
    if span.chords and indices:
        first = next((chord for chord in score.bars[indices[0]].chords if chord.id == span.chords[0]), None)
        last = next((chord for chord in score.bars[indices[-1]].chords if chord.id == span.chords[1]), None)
        if first and last:
            return (first, last) if first is not last else None
    under = [
        (moment, chord)
        for index in indices
        for chord in score.bars[index].chords
        if chord.staff == span.staff and chord.notes and not chord.grace
        if span.start <= (moment := Moment(index, chord.onset))
        if moment < span.end or (moment == span.end and span.kind == "slur")
    ]
    if not under:
        return None
    first = min(under, key=lambda entry: entry[0])[1]
    same_voice = [entry for entry in under if entry[1].voice == first.voice or span.kind not in ("slur", "trill")]
    last = max(same_voice, key=lambda entry: entry[0])[1]
    return None if first is last and span.kind == "slur" else (first, last)
