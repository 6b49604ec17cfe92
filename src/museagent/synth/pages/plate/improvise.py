"""Random keyboard music, rich in what songs seldom have: runs, tuplets, shared heads, voices across staves."""

from random import Random

from museagent.synth.pages.plate.sketch import Event, Head, Measure, Sketch, beam_together, point_stems

_METERS = [(2, 4), (3, 4), (4, 4), (2, 2), (3, 8), (6, 8)] * 3 + [(9, 8), (12, 8), (6, 4), (3, 2), (5, 4), (12, 16)]
# The rhythms of one beat, in written parts of it (a dot is "."), then any tuplet.
_SIMPLE = (
    *("1", "2 2", "2 2", "4 4 4 4", "4 4 4 4", "2. 4", "2 4 4", "4 4 2", "4 2 4", "4 2.", "2.. 8", "2. 8 8"),
    *("8 8 8 8 8 8 8 8", "4. 8 4. 8", "2 8 8 8 8", "4 8 8 4 4", "4 4 8 8 8 8", "8 8 4 2", "2 4. 8", "4 8 8 8 8 8 8"),
    *("2 16 16 16 16 8 8", "8. 16 4 16 16 16 16 4", "2 2 2 3:2", "2 2 2 3:2", "4 4 4 4 4 4 6:4", "1 2 3:2"),
    *("2. 4 2 3:2", "4 4 4 4 4 5:4", "4 4 4 4 4 4 4 7:4", "2|4 4 4 3:2", "4 4 4 3:2|4 4 4 3:2", "4 4 4 3:2|4 4"),
    *("2 2 2 3:2", "4 4 4 3:2|4 4 4 3:2", "8 8 8 8|8 8 8 8", "8 8 8 8 2"),
    *("2.|8 8 8 3:2", "8 8 8 8 8 8 8 8 8 9:8", "4 8 16 32 32 2"),
)
_COMPOUND = (
    *("1.", "1 2", "1 2", "2 2 2", "2 2 2", "4 4 4 4 4 4", "4 4 4 4 4 4", "2. 4 2", "2 4 4 2", "2 4 4 4 4", "2 1"),
    *("1 4 4", "4 4 2 2", "2 2. 4", "2 8 8 8 8 4 4", "4 4 4 3:2|4 4 4 3:2|4 4 4 3:2", "2 2 2:3", "2 2 2 2 4:3"),
)


class _Voice:
    """Keeps a texture for a few bars, as real parts do."""

    def __init__(self, rng: Random, staff: int, number: int, centre: int, crosses_to: int | None) -> None:
        self.rng, self.staff, self.number, self.centre = rng, staff, number, centre
        self.position = centre
        self.crosses_to = crosses_to if rng.random() < 0.15 else None
        self.thickness = rng.choice((1, 1, 1, 1, 2, 2, 3, 4))
        self.leap = rng.choice((1, 1, 2, 3, 6))
        self.rests = rng.choice((0, 0.05, 0.15, 0.35))
        self.slow = rng.choice((0, 0.1, 0.5, 0.9))
        self.habit = [rng.random() for _ in range(rng.choice((1, 2, 5)))]

    def bar(self, beats: int, beat: float, compound: bool) -> list[Event]:
        rng, events, index = self.rng, [], 0
        span = beat * (1.5 if compound else 1)
        while index < beats:
            if rng.random() < self.slow:
                count = rng.choice([n for n in ((1, 2, 4) if compound else (1, 2, 3, 4)) if n <= beats - index])
                dots = int(compound or count == 3)
                events.append(self._event(index * span, beat * (2 if count == 3 else count), dots))
                index += count
                continue
            patterns = _COMPOUND if compound else _SIMPLE
            events += self._beat(patterns[int(rng.choice(self.habit) * len(patterns))], index * span, beat)
            index += 1
        return events

    def _beat(self, pattern: str, onset: float, beat: float) -> list[Event]:
        events: list[Event] = []
        for figure in pattern.split("|"):
            words = figure.split()
            actual, normal = map(int, words.pop().split(":")) if ":" in words[-1] else (1, 1)
            for index, word in enumerate(words):
                event = self._event(onset, max(beat / int(word.rstrip(".")), 1 / 32), word.count("."))
                event.tuplet, event.tuplet_start = (actual, normal), actual > 1 and index == 0
                onset += event.length
                events.append(event)
        if all(event.value < 1 for event in events) and self.rng.random() < 0.95:
            beam_together([event for event in events if event.heads])
        if self.crosses_to is not None:
            cut = self.rng.randrange(len(events))
            for event in events[cut:] if self.rng.random() < 0.5 else events[:cut]:
                event.staff = self.crosses_to
                for head in event.heads:
                    head.staff, head.position = event.staff, head.position // 2 + 4 * (event.staff - self.staff)
                event.heads = list({head.position: head for head in event.heads}.values())
        return events

    def _event(self, onset: float, value: float, dots: int) -> Event:
        rng = self.rng
        event = Event(round(onset, 6), self.staff, self.number, value, dots=dots)
        if rng.random() < self.rests:
            return event
        self.position += round(rng.gauss(0.3 * (self.centre - self.position), self.leap))
        self.position = position = max(-15, min(13, self.position))
        count = rng.randint(max(1, self.thickness - 1), self.thickness + (rng.random() < 0.1))
        for _ in range(count if value > 0.2 else 1):
            event.heads.append(Head(min(position, 18), self.staff, tie=rng.random() < 0.1 * min(value, 2)))
            position += rng.choice((2, 2, 3, 5, 7, 7) if count == 2 else (1, 2, 2, 2, 2, 3, 3))
        event.heads = list({head.position: head for head in event.heads}.values())
        return event


def improvise(rng: Random, bars: int) -> Sketch:
    parts = rng.choice([[2]] * 12 + [[1], [1], [1, 2], [3], [1, 1], [2, 2], [1, 1, 1, 1]])
    staves = sum(parts)
    measures: list[Measure] = []
    voices: list[_Voice] = []
    for index in range(bars):
        measure = Measure(0, [])
        if index == 0 or rng.random() < 0.12:
            top, unit = rng.choice(_METERS)
            symbol = {(4, 4): "common", (2, 2): "cut"}.get((top, unit))
            measure.meter = (symbol,) if symbol and rng.random() < 0.7 else (str(top), str(unit))
        if index == 0:
            measure.fifths = rng.randint(-7, 7)
            measure.clefs = {(s, 0.0): ("clef_F", 2) if s % 2 else ("clef_G", -2) for s in range(staves)}
        if index == 0 or rng.random() < 0.45:
            voices = []
            for staff in range(staves):
                neighbour = 1 - staff if parts == [2] else None
                centres = rng.choice(([0], [0], [0], [5], [-5], [2, -3], [4, -2], [0, -6], [5, 0, -6], [0], [-2]))
                for number, centre in enumerate(centres):
                    voices.append(_Voice(rng, staff, 10 * staff + number, centre, neighbour))
                    if len(centres) > 1:
                        voices[-1].leap, voices[-1].thickness = rng.choice((1, 1, 2)), rng.choice((1, 1, 1, 2))
                        voices[-1].slow = rng.choice((0, 0.5, 0.9, 0.9))
        compound = top % 3 == 0 and (top > 3 or unit == 8)
        measure.length = 4 * top / unit
        for voice in voices:
            events = voice.bar(top // 3 if compound else top, (8 if compound else 4) / unit, compound)
            if voice.number % 10 and rng.random() < 0.4:
                events = [event for event in events if event.heads]
            elif rng.random() < 0.04:
                events = [Event(0, voice.staff, voice.number, 4, fills_bar=True)]
            measure.events += events
        _hold_first_notes(measure, rng)
        point_stems(measure.events)
        measures.append(measure)
    return Sketch(parts, measures)


def _hold_first_notes(measure: Measure, rng: Random) -> None:
    """Give the first note of each beamed group a second stem, as a melody drawn out of a figure has."""
    for staff in {event.staff for event in measure.events}:
        events = [event for event in measure.events if event.staff == staff]
        if len({event.voice for event in events}) > 1 or rng.random() > 0.22:
            continue
        above = rng.random() < 0.5
        if events and events[0].heads and measure.length >= 3 and rng.random() < 0.4:
            head, dots = Head(events[0].heads[0].position, staff), int(measure.length % 3 == 0)
            measure.events.append(Event(0, staff, events[0].voice + 1, 4 if measure.length > 3 else 2, [head], dots))
            continue
        for first, last in zip(
            (e for e in events if e.beam == "begin"), (e for e in events if e.beam == "end"), strict=False
        ):
            length = round(last.onset + last.length - first.onset, 4)
            dots = int(length in (0.75, 1.5, 3))
            if (value := length / (1.5 if dots else 1)) in (0.5, 1, 2):
                head = Head(first.heads[-1 if above else 0].position, staff)
                voice = first.voice + (-1 if above else 1)
                measure.events.append(Event(first.onset, staff, voice, value, [head], dots=dots))
