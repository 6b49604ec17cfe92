"""Turns staff positions into pitches, through clefs, octave lines, keys, accidentals and ties."""

from dataclasses import dataclass, field
from math import sqrt

from museagent.score import BASS, TREBLE, Clef, Part, Pitch
from museagent.score.pitch import STEPS, key_alter
from museagent.sheet.rhythm import TICKS
from museagent.sheet.timing import TimedBar
from museagent.sheet.voices import Voiced
from museagent.sheet.written import Stretch, WrittenHead


@dataclass(slots=True)
class Speller:
    """Goes through the bars in order, and remembers what each head sounds and which are tied."""

    clefs: dict[int, Clef]
    pitches: dict[WrittenHead, Pitch] = field(default_factory=dict)
    ties: set[WrittenHead] = field(default_factory=set)
    tied: set[WrittenHead] = field(default_factory=set)
    _sounding: list[tuple[int, int, WrittenHead]] = field(default_factory=list)  # end (in this bar), staff and head

    @classmethod
    def for_parts(cls, parts: tuple[Part, ...]) -> "Speller":
        return cls({s: BASS if index else TREBLE for part in parts for index, s in enumerate(part.staves)})

    def spell(self, bar: TimedBar, voiced: list[Voiced], fifths: dict[int, int], octaves: list[Stretch]) -> None:
        staves = bar.line.staves
        changes = bar.written.clefs
        altered: dict[tuple[int, int], int] = {}
        for item in sorted(voiced, key=lambda v: (v.step.onset, bool(v.step.ticks), not _has_accidental(v), v.event.x)):
            x = item.event.x
            for head in (head for head in item.event.heads if head.staff in staves):
                staff = staves[head.staff]
                clef = next((c.clef for c in reversed(changes) if c.staff == head.staff and c.x < x), self.clefs[staff])
                line = clef.middle_line + head.position
                shift = next((o.number for o in octaves if o.staff == head.staff and o.left <= x <= o.right), 0)
                in_key = key_alter(fifths[staff], STEPS[line % 7])
                if head.accidental in (-2, 2) and head.place.confidence < (0.9, 0.55)[head.accidental * in_key > 0]:
                    head.accidental = None  # a double sign that the key gives no reason for is a fingering or a blot
                if head.accidental is not None:
                    altered[staff, line] = head.accidental
                alter = altered.get((staff, line), in_key)
                self.pitches[head] = Pitch.from_diatonic(line + 7 * shift, alter)
                if item.step.ticks:
                    self._tie(head, staff, item.step.onset, opens_line=bar.written is bar.line.system.bars[0])
                    self._sounding.append((item.step.end, staff, head))
                else:  # the little slur of a grace note is no tie from the note before it
                    self._sounding = [
                        (end, other, earlier)
                        for end, other, earlier in self._sounding
                        if other != staff or end > item.step.onset or abs(earlier.position - head.position) > 4
                    ]
        self.clefs |= {staves[change.staff]: change.clef for change in changes}
        length = max(bar.rhythm.length, 1)
        self._sounding = [(0, staff, head) for end, staff, head in self._sounding if end > length - TICKS // 8]

    def _tie(self, head: WrittenHead, staff: int, onset: int, *, opens_line: bool) -> None:
        pitch = self.pitches[head]
        held = [
            earlier
            for end, other_staff, earlier in self._sounding
            if end == onset
            and abs(other_staff - staff) <= (earlier.tie > 0.7 and head.tied > 0.7)
            and earlier not in self.ties
            and self.pitches[earlier].diatonic == pitch.diatonic
            and head.accidental in (None, self.pitches[earlier].alter)
        ]
        if not held:
            return
        first = max(held, key=lambda earlier: earlier.tie)
        # The network often takes a tie for a slur; a curve between equal notes settles it. None crosses lines.
        least = 0.03 if opens_line and onset == 0 else 0.003 if head.arc > 0.6 else 0.1 if head.arc > 0.25 else 0.5
        if sqrt(first.tie * head.tied) > least:
            self.ties.add(first)
            self.tied.add(head)
            self.pitches[head] = self.pitches[first]


def _has_accidental(item: Voiced) -> bool:
    return any(head.accidental is not None for head in item.event.heads)
