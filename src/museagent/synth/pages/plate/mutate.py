"""Changes a sketch so that rare signs are common and no bar is seen twice."""

from random import Random

from museagent.synth.pages.plate.sketch import Event, Head, Measure, Sketch, beam_together, beams_of, voices_of
from museagent.synth.pages.plate.style import Style
from museagent.vocabulary import ORNAMENTS

_CLEFS = (
    *[("clef_G", -2), ("clef_F", 2)] * 8,
    *(("clef_C", line) for line in (-4, -2, 0, 0, 2, 2)),
    *(("clef_G8vb", -2), ("clef_G8va", -2), ("clef_F8vb", 2)),
)
_BARLINES = ("double", "final", "repeat_start", "repeat_end", "repeat_end", "repeat_both")
_TOUCHES = ("staccato", "staccato", "staccato", "staccatissimo", "accent", "accent", "tenuto", "strong-accent")


def mutate(sketch: Sketch, style: Style, rng: Random) -> None:
    shifts = [rng.choice((0, 0, 0, -2, -1, 1, 2, 3)) for _ in range(sum(sketch.parts))]
    halve = rng.random() < 0.25
    odd_clefs = rng.random() < 0.15
    for measure in sketch.measures:
        if halve and all(event.value > 1 / 16 for event in measure.events):
            _halve(measure, rng)
        if odd_clefs:
            measure.clefs = {where: rng.choice(_CLEFS[-12:]) for where in measure.clefs}
        _add_signs(measure, sketch, rng)
        for voice in voices_of(measure.events):
            _ornament(voice, measure, style, rng)
        if rng.random() < style.held_notes:
            _hold(measure, rng)
        thickened = rng.choice(measure.events).voice if measure.events and rng.random() < style.seconds else None
        for event in measure.events:
            if event.voice == thickened and event.heads and not event.grace_order:
                _add_second(event)
            for head in event.heads:
                head.position = max(-20, min(20, head.position + shifts[head.staff]))
                if rng.random() < style.accidentals:
                    head.accidental = rng.choices((1, -1, 0, 2, -2), (10, 10, 10, 2.5, 2.5))[0]
        for group in beams_of(measure.events):
            _turn_stems(group, style, rng)
            if rng.random() < style.false_values:
                _rewrite_values(group, rng)
        for event in measure.events:
            if not event.heads and event.value <= 0.5 and rng.random() < style.false_values / 3:
                value = rng.choice((0.25, 0.125, 0.125, 1 / 16))
                event.value, event.stretch = value, event.stretch * event.value / value
            elif not event.beam and event.value <= 1 and rng.random() < style.false_values / 2:
                _rewrite_values([event], rng)
            elif event.heads and event.value >= 1 and not event.grace_order and rng.random() < style.false_values / 3:
                value = rng.choice((2, 2, 4))
                event.value, event.stretch = value, event.stretch * event.value / value
            if not event.dots and not event.fills_bar and rng.random() < style.false_dots * min(2 * event.value, 1):
                event.dots = 1 if rng.random() < 0.8 else 2
                event.stretch /= 2 - 0.5**event.dots


def _hold(measure: Measure, rng: Random) -> None:
    """A long note or chord in a voice of its own, hard by another voice's."""
    if not (others := [event for event in measure.events if event.heads and not event.grace_order]):
        return
    other, above = rng.choice(others[:1] * len(others) + others), rng.random() < 0.35
    step = 1 if above else -1
    position = other.heads[-1 if above else 0].position + step * rng.choice((0, 0, 1, 2, 2, 3, 4))
    heads = []
    for _ in range(rng.choice((1, 1, 2, 3))):
        heads.append(Head(position, other.staff))
        position += step * rng.choice((2, 2, 2, 3, 4, 7))
    value = rng.choice((4, 4, 2))
    stretch = (measure.length - other.onset) / value
    measure.events.append(Event(other.onset, other.staff, 99, value, heads[::step], stretch=stretch, up=above))


def _add_second(event: Event) -> None:
    lowest = event.heads[0]
    if all(head.position != lowest.position + 1 for head in event.heads):
        event.heads.insert(1, Head(lowest.position + 1, lowest.staff))


def _rewrite_values(group: list[Event], rng: Random) -> None:
    """Values that the spacing and the bar contradict, so that the network must count strokes and cannot guess."""
    factor = rng.choice((0.25, 0.5, 0.5, 0.5, 2))
    even = rng.choice((0.5, 0.5, 0.25, 0.125)) if rng.random() < 0.4 else None
    for event in group:
        value = even or min(max(event.value * factor, 1 / 16), 0.5)
        event.value, event.stretch = value, event.stretch * event.value / value


def _halve(measure: Measure, rng: Random) -> None:
    measure.length /= 2
    measure.clefs = {(staff, onset / 2): clef for (staff, onset), clef in measure.clefs.items()}
    for event in measure.events:
        event.onset = round(event.onset / 2, 6)
        event.value /= 1 if event.fills_bar else 2
    for voice in voices_of(measure.events):
        run: list[Event] = []
        for item in [*voice, None]:
            if item and item.value == 0.5 and item.heads and not item.grace_order and len(run) < 4:
                run.append(item)
            else:
                beam_together(run if rng.random() < 0.8 and len({e.up for e in run}) == 1 else [])
                run = []


def _add_signs(measure: Measure, sketch: Sketch, rng: Random) -> None:
    if rng.random() < 0.15:
        measure.barline = rng.choice(_BARLINES)
    if rng.random() < 0.035 or (measure.fifths is not None and rng.random() < 0.5):
        measure.fifths = rng.randint(-7, 7)
    if not measure.meter and rng.random() < 0.06:
        numbers = (str(rng.choice((1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 12))), str(rng.choice((2, 4, 4, 8, 8, 16))))
        measure.meter = rng.choice((numbers, numbers, numbers, ("common",), ("cut",)))
    if measure.events and rng.random() < 0.3:
        event = rng.choice(measure.events)
        measure.clefs[event.staff, rng.choice((0.0, event.onset))] = rng.choice(_CLEFS)
    if rng.random() < (0.08 if sum(sketch.parts) == 1 else 0.008):
        measure.events = []
        measure.clefs = {where: clef for where, clef in measure.clefs.items() if not where[1]}
        measure.repeats_last = rng.random() < 0.35
        measure.multi_rest = 0 if measure.repeats_last else rng.choice((rng.randint(2, 9), rng.randint(2, 40)))


def _ornament(voice: list[Event], measure: Measure, style: Style, rng: Random) -> None:
    touch = rng.choice(_TOUCHES) if rng.random() < style.articulations else None
    cue, tremolo = rng.random() < 0.01, rng.choice((1, 2, 3)) if rng.random() < 0.015 else 0
    has_graces = any(event.grace_order for event in voice)
    sounding = [event for event in voice if event.heads and not event.grace_order]
    free_from = 0
    for index, event in enumerate(sounding):
        if touch and not event.marks and rng.random() < 0.7:
            event.marks.append(touch)
        if rng.random() < style.ornaments:
            event.marks.append(rng.choice((*ORNAMENTS, "trill-mark", "trill-mark", "fermata", "breath-mark")))
        if len(event.heads) > 2 and rng.random() < style.ornaments * 2:
            event.arpeggio = True
        if cue:
            event.size = "cue"
        if tremolo and not event.beam:
            event.tremolo = tremolo
        if free_from <= index < len(sounding) - 1 and not event.slur_to and rng.random() < style.slurs:
            free_from = min(index + rng.choice((1, 1, 2, 3, 5, 9)), len(sounding) - 1)
            event.slur_to = sounding[free_from]
        if not has_graces and rng.random() < style.graces:
            measure.events += _graces(event, rng)


def _graces(main: Event, rng: Random) -> list[Event]:
    count = rng.choice((1, 1, 1, 1, 2, 2, 3, 4))
    value = rng.choice((1, 0.5, 0.5, 0.5, 0.25, 0.25, 0.125) if count == 1 else (0.25, 0.25, 0.125, 0.5))
    size = "acciaccatura" if count == 1 and value == 0.5 and rng.random() < 0.7 else "appoggiatura"
    graces = []
    for order in range(-count, 0):
        head = Head(main.heads[-1].position + rng.choice((-2, -1, -1, 0, 1, 1, 1, 2)), main.heads[-1].staff)
        graces.append(Event(main.onset, head.staff, main.voice, value, [head], size=size, grace_order=order))
    beam_together(graces)
    if rng.random() < 0.6:
        graces[0].slur_to = main
    return graces


def _turn_stems(group: list[Event], style: Style, rng: Random) -> None:
    if len({head.staff for event in group for head in event.heads}) > 1:
        if rng.random() < 0.35:
            up = rng.random() < 0.5
            for event in group:
                event.up = up
        return
    positions = [event.mean_position for event in group]
    middle = (max(positions) + min(positions)) / 2
    wide_leap = all(abs(head.position - middle) > 3.9 for event in group for head in event.heads)
    if wide_leap and rng.random() < style.knees:
        for event, position in zip(group, positions, strict=True):
            event.up = position < middle
