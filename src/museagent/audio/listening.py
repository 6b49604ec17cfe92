"""Running an engine over a whole recording at concert pitch, and sorting its events into a performance."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from math import ceil

from museagent.audio.recording import Recording
from museagent.audio.survey import Survey
from museagent.audio.windows import PEDAL, THRESHOLD, Engine, stitch, windows
from museagent.score import Pedal, Performance, PlayedNote

SHORTEST_S = 0.02


@dataclass(frozen=True, slots=True)
class Listener:
    recording: Recording
    survey: Survey

    def listen(
        self,
        engine: Engine,
        progress: Callable[[int, int], None] | None = None,
        wanted: Callable[[float, float], bool] | None = None,
    ) -> list[PlayedNote]:
        """All events, in the recording's own time. Windows are skipped unless `wanted(start, end)`."""
        rate = self.survey.rate_in_tune(engine.sample_rate)
        stretch, total = engine.sample_rate / rate, ceil(self.survey.seconds)

        def heard() -> Iterator[tuple[float, list[PlayedNote]]]:
            for start, samples in windows(self.recording.blocks(rate), engine):
                first, last = start * stretch, start * stretch + len(samples) / rate
                if progress:
                    progress(max(0, int(first)), total)
                yield start, engine.hear(samples) if wanted is None or wanted(first, last) else []

        events = stitch(heard(), engine)
        if progress:
            progress(total, total)
        return [replace(event, onset=event.onset * stretch, offset=event.offset * stretch) for event in events]


def performance_of(events: Sequence[PlayedNote], seconds: float, warnings: tuple[str, ...]) -> Performance:
    """Notes, pedals and traces, all within the recording, with no key down twice at once."""
    notes, pedals, faint = [], [], []
    next_strike: dict[int, float] = {}
    for event in sorted(events, key=lambda event: (event.onset, event.pitch), reverse=True):
        onset = round(max(0.0, event.onset), 4)
        offset = round(min(max(event.offset, onset + SHORTEST_S), next_strike.get(event.pitch, seconds)), 4)
        if offset <= onset:
            continue
        note = PlayedNote(onset, offset, event.pitch, event.velocity, round(event.confidence, 4))
        if event.confidence >= THRESHOLD:
            next_strike[event.pitch] = onset
            if event.pitch == PEDAL:
                pedals.append(Pedal(onset, offset))
            else:
                notes.append(note)
        elif event.pitch != PEDAL:
            faint.append(note)
    return Performance(tuple(notes[::-1]), tuple(pedals[::-1]), tuple(faint[::-1]), warnings)
