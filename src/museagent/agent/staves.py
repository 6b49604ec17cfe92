"""From a hand, staff, instrument or voice to the staves and chords that are meant."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Literal

from museagent.agent.answer import CannotAnswer
from museagent.agent.phrasing import listed
from museagent.agent.scope import Scope
from museagent.score import Bar, Chord, Moment, Part, Score
from museagent.score.lookup import clef_at, hand_staves

# What a part may be called in a score, in the languages and short forms that editions use.
INSTRUMENTS = {
    "piano": r"piano|pianoforte|klavier|clavier|keyboard|pno|pf|cembalo|harpsichord",
    "voice": r"voice|vocals?|singer|singstimme|stimme|gesang|chant|canto|voce|voix",
    "violin": r"violin[oei]?s?|violons?|vln?|fiddle|geige",
    "viola": r"violas?|bratsche|vla",
    "cello": r"(?:violon)?cell[oie]s?|violoncell|vlc|vc",
    "double bass": r"double ?bass|contrabass[oi]?|kontrabass|cb",
    "flute": r"flutes?|flaut[oi]|flöte|flûte|fl",
    "oboe": r"oboes?|oboi|hautbois|ob",
    "clarinet": r"clarinet(?:s|t[oei])?|klarinette|cl",
    "bassoon": r"bassoons?|fagott[oi]?|basson|bsn",
    "horn": r"horns?|corn[oi]|cor|hn",
    "trumpet": r"trumpets?|tromb[ae]|trompet+e|tpt",
    "trombone": r"trombon[ei]s?|posaune|tbn",
    "saxophone": r"sax(?:ophone)?",
    "guitar": r"guitare?|gitarre|chitarra",
    "organ": r"organo?|orgel|orgue",
    "harp": r"harpe?|harfe|arpa",
    "soprano": r"sopran[oi]?",
    "alto": r"alto?|contralto",
    "tenor": r"t[eé]nore?",
    "bass": r"bass[oei]?|baß",
}
_CHOIR = ("soprano", "alto", "tenor", "bass")


@dataclass(frozen=True, slots=True)
class Selection:
    staves: tuple[int, ...]
    label: str = ""  # empty when nothing was singled out
    voice: int | None = None  # as `Chord.voice`, followed across the staves of its part
    line: Literal["top", "bottom"] | None = None  # only the outer note of what sounds

    def chords(self, bar: Bar) -> list[Chord]:
        chords = [c for c in bar.chords if c.staff in self.staves and not c.hidden and self.voice in (None, c.voice)]
        return _outer_line(chords, 1 if self.line == "top" else -1) if self.line else chords


def select_staves(score: Score, scope: Scope, bar_indices: Sequence[int]) -> Selection:
    selection = Selection(score.staves)
    if scope.part:
        selection = _named(score, scope.part, bar_indices[0])
    if scope.hand and not (scope.part and len(selection.staves) == 1):
        selection = replace(selection, staves=(_hand(score, scope),), label=f"the {scope.hand} hand")
    if scope.staff:
        if abs(scope.staff) > len(selection.staves):
            raise CannotAnswer(f"There is no staff {scope.staff}: I count {len(selection.staves)}.")
        staff = selection.staves[scope.staff - (scope.staff > 0)]
        selection = replace(selection, staves=(staff,), label=staff_label(score, staff))
    return _voice(score, selection, scope.voice, bar_indices) if scope.voice else selection


def staff_label(score: Score, staff: int) -> str:
    """What a musician would call a staff: "the left hand", "the Viola part", "staff 3"."""
    for hand, number in hand_staves(score).items():
        if number == staff:
            return f"the {hand} hand"
    part = score.part_of(staff)
    return f"the {part.name} part" if part.name and len(part.staves) == 1 else f"staff {staff}"


def sides_of(score: Score, staves: Iterable[int]) -> frozenset[str] | None:
    """The hands that play these staves; None if the score is not for hands."""
    chosen, hands = set(staves), hand_staves(score)
    return frozenset(hand for hand, staff in hands.items() if staff in chosen) if hands else None


def voices_of(score: Score) -> list[tuple[int, int]]:
    """Each voice as its main staff and its `Chord.voice`, from the top down."""
    counts: dict[tuple[Part, int], list[int]] = {}
    parts = {staff: part for part in score.parts for staff in part.staves}
    for bar in score.bars:
        for chord in bar.chords:
            if not chord.hidden:
                counts.setdefault((parts[chord.staff], chord.voice), []).append(chord.staff)
    return sorted((max(sorted(set(staves)), key=staves.count), voice) for (_, voice), staves in counts.items())


def instrument_of(part: Part) -> str | None:
    """The English name of a part's instrument, if its own name gives it away."""
    return next(
        (name for name, pattern in INSTRUMENTS.items() if re.search(rf"\b(?:{pattern})\b", part.name, re.I)), None
    )


def _hand(score: Score, scope: Scope) -> int:
    if hands := hand_staves(score):
        return hands[scope.hand or "right"]
    if len(score.staves) == 2 or (len(score.staves) == 1 and scope.hand == "right"):
        return score.staves[0 if scope.hand == "right" else 1]
    raise CannotAnswer("This score has no part written for two hands.")


def _named(score: Score, name: str, bar_index: int) -> Selection:
    name = name.casefold().strip()
    if name.endswith(" clef"):
        return _by_clef(score, name.removesuffix(" clef"), bar_index)
    instrument, _, number = name.rpartition(" ") if name[-1:].isdigit() else (name, "", "")
    if instrument == "part" and number and 0 < int(number) <= len(score.parts):
        return Selection(score.parts[int(number) - 1].staves, f"part {number}")
    parts = [p for p in score.parts if p.name.casefold() == name] or _playing(score, instrument, number)
    if parts:
        return Selection(tuple(staff for part in parts for staff in part.staves), f"the {name} part")
    if name in ("melody", "soprano"):
        return Selection(score.staves[:1], "the top line", line="top")
    if name in ("bass", "bass line"):
        return Selection(score.staves[-1:], "the bass line", line="bottom")
    if name == "accompaniment" and len(score.staves) > 1:
        return Selection(score.staves[1:], "the accompaniment")
    if name in _CHOIR and len(score.staves) == 2:
        upper = name == "alto"
        return Selection((score.staves[not upper],), f"the {name}", line="bottom" if upper else "top")
    names = [part.name for part in score.parts if part.name]
    raise CannotAnswer(
        f"I find no {name} part" + (f": the parts are {listed(names)}." if names else " named in the score.")
    )


def _playing(score: Score, instrument: str, number: str) -> list[Part]:
    parts = [part for part in score.parts if instrument_of(part) == instrument]
    solo = [part for part in score.parts if len(part.staves) == 1]
    if not parts and instrument == "piano":
        parts = [part for part in score.parts if len(part.staves) > 1]
    elif not parts and instrument == "voice":
        sung = {chord.staff for bar in score.bars for chord in bar.chords if chord.lyrics}
        parts = [part for part in solo if part.staves[0] in sung] or (solo if len(solo) < len(score.parts) else [])
    elif not parts and len(solo) == len(score.parts) == 4 and not any(map(instrument_of, solo)):
        for ensemble in (_CHOIR, ("violin", "violin", "viola", "cello")):
            parts += [part for part, usual in zip(solo, ensemble, strict=True) if usual == instrument]
    return parts[int(number) - 1 : int(number)] if number else parts


def _by_clef(score: Score, clef: str, bar_index: int) -> Selection:
    """ "In the bass clef" means the staff that has one; a pianist means the lower staff even if it has not."""
    if clef in ("treble", "bass") and len(score.staves) == 2 and hand_staves(score):
        return Selection((score.staves[clef == "bass"],), f"the {'lower' if clef == 'bass' else 'upper'} staff")
    for moment in (Moment(bar_index, Fraction(0)), Moment(0, Fraction(0))):
        if staves := tuple(staff for staff in score.staves if clef_at(score, staff, moment).name == clef):
            return Selection(staves, f"the {clef} clef")
    raise CannotAnswer(f"No staff is in the {clef} clef there.")


def _voice(score: Score, selection: Selection, number: int, bar_indices: Sequence[int]) -> Selection:
    if selection.label:
        chords = [chord for index in bar_indices for chord in selection.chords(score.bars[index])]
        voices = sorted({(chord.staff, chord.voice) for chord in chords})
    else:
        voices = voices_of(score)
    if abs(number) > len(voices):
        raise CannotAnswer(f"There is no voice {number}: I count {len(voices)}.")
    position = number - 1 if number > 0 else len(voices) + number
    staff, voice = voices[position]
    label = " of ".join(filter(None, (f"voice {position + 1}", selection.label)))
    return Selection((staff,) if selection.label else score.part_of(staff).staves, label, voice)


def _outer_line(chords: list[Chord], sign: int) -> list[Chord]:
    """The top (1) or bottom (-1) note at each onset, unless a note further out is still held."""

    def height(chord: Chord) -> int:
        return max(sign * note.pitch.midi for note in chord.notes)

    sounding = [chord for chord in chords if chord.notes and not chord.grace]
    line: list[Chord] = []
    for chord in sorted(chords, key=lambda chord: (chord.onset, -height(chord) if chord.notes else 0)):
        others = [o for o in sounding if o.onset <= chord.onset < o.end and o is not chord]
        taken = not chord.grace and any(kept.onset == chord.onset and not kept.grace for kept in line[-1:])
        if chord.is_rest:
            line += [] if others or taken else [chord]
        elif chord.grace or not (taken or any(height(other) > height(chord) for other in others)):
            line.append(replace(chord, notes=(max(chord.notes, key=lambda note: sign * note.pitch.midi),)))
    return line
