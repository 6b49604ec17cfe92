"""Makes the score's chords from a bar's timed, voiced and spelled events."""

from dataclasses import dataclass, field
from fractions import Fraction

from museagent.score import Chord, Lyric, Note, Part, Tuplet
from museagent.sheet.pitches import Speller
from museagent.sheet.rhythm import PLAIN, TICKS
from museagent.sheet.timing import TimedBar
from museagent.sheet.voices import VOICES_PER_STAFF, Voiced
from museagent.sheet.written import Event
from museagent.vocabulary import ARTICULATIONS, ORNAMENTS


@dataclass(slots=True)
class ChordMaker:
    parts: tuple[Part, ...]
    speller: Speller
    _in_word: set[tuple[int, int]] = field(default_factory=set)  # staves and verses whose last syllable had a hyphen

    def make(self, bar: TimedBar, voiced: list[Voiced], index: int, length: Fraction) -> list[tuple[Event, Chord]]:
        staves = bar.line.staves
        beams = _beams(voiced)
        made = []
        for order, item in enumerate(voiced):
            event, step = item.event, item.step
            part = next(part for part in self.parts if staves[event.staff] in part.staves)
            home = staves[item.home] if staves[item.home] in part.staves else staves[event.staff]
            crowded_out = item.rank >= VOICES_PER_STAFF or home != staves[item.home]
            notes = tuple(
                Note(
                    f"n{index}-{order}-{at}",
                    self.speller.pitches[head],
                    staves[head.staff] if staves[head.staff] in part.staves else home,
                    tie=head in self.speller.ties,
                    tied=head in self.speller.tied,
                    accidental=head.accidental is not None,
                    fingering=head.fingering,
                    place=head.place,
                )
                for at, head in enumerate(event.heads)
                if head.staff in staves
            )
            slashed = event.size == "acciaccatura"
            chord = Chord(
                f"c{index}-{order}",
                Fraction(step.onset, TICKS),
                Fraction(step.ticks, TICKS) if step.value else length,
                staves[event.staff],
                voice=1 + VOICES_PER_STAFF * (home - part.staves[0] + len(part.staves) * crowded_out) + item.rank,
                notes=notes,
                value=step.value,
                dots=step.dots,
                tuplet=None if step.ratio == PLAIN else Tuplet(*step.ratio),
                grace=None if step.ticks else "acciaccatura" if slashed else "appoggiatura",
                cue=bool(step.ticks) and event.size == "cue",
                stem=event.stem,  # type: ignore[arg-type]
                beam=beams.get(event),  # type: ignore[arg-type]
                articulations=tuple(mark for mark in event.marks if mark in ARTICULATIONS),
                ornaments=tuple(mark for mark in event.marks if mark in ORNAMENTS),
                fermata="fermata" in event.marks,
                arpeggio=bool(event.arpeggio),
                tremolo=event.tremolo,
                lyrics=tuple(self._lyric(home, *sung) for sung in event.lyrics),
            )
            if notes or step.ticks:
                made.append((event, chord))
        return made

    def _lyric(self, staff: int, verse: int, text: str, goes_on: bool) -> Lyric:
        within = (staff, verse) in self._in_word
        (self._in_word.add if goes_on else self._in_word.discard)((staff, verse))
        return Lyric(text, verse, ("middle" if within else "begin") if goes_on else "end" if within else "single")


def _beams(voiced: list[Voiced]) -> dict[Event, str]:
    """Beams that begin and end properly within each voice, whatever was seen."""
    groups: list[list[Event]] = []
    open_groups: dict[tuple[int, int, bool], list[Event]] = {}
    for item in (item for item in voiced if item.event.heads):
        key, event = (item.home, item.rank, bool(item.step.ticks)), item.event
        if not event.beam or not item.step.value or item.step.value > Fraction(1, 2):
            open_groups.pop(key, None)
            continue
        if event.beam == "begin" or key not in open_groups:
            groups.append([])
            open_groups[key] = groups[-1]
        open_groups[key].append(event)
        if event.beam == "end":
            del open_groups[key]
    return {
        event: "begin" if event is group[0] else "end" if event is group[-1] else "continue"
        for group in groups
        if len(group) > 1
        for event in group
    }
