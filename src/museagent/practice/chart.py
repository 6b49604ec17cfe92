"""A score as a player meets it: the keys to strike in each bar, and which bar may follow which."""

from collections import defaultdict
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import pairwise

from museagent.errors import MuseAgentError
from museagent.score import Chord, Moment, Note, Pitch, Score
from museagent.score.lookup import Hand, hand_staves
from museagent.score.repeats import unfold

ORNAMENT_REACH_SEMITONES = 2


@dataclass(frozen=True, slots=True)
class Written:
    """One notehead. Times are in quarter notes."""

    note: Note
    chord: Chord
    pitch: Pitch  # as it sounds
    midi: int
    hand: Hand | None
    bar_index: int
    onset: float  # from the start of the bar
    duration: float  # with the notes tied to it
    lead: int = 0  # for a grace note, how many places before its main note it comes
    optional: bool = False  # never missed: a cue, a hidden note, or one under a loose tie
    decoration: tuple[int, ...] = ()  # the keys that its trill, turn, mordent or tremolo may add


@dataclass(frozen=True, slots=True)
class Chart:
    score: Score
    struck: tuple[tuple[Written, ...], ...]  # for each bar, in order of onset
    held: tuple[tuple[Written, ...], ...]  # for each bar, the notes that a tie holds
    lengths: tuple[float, ...]
    following: tuple[tuple[int, ...], ...]  # for each bar, those that repeats and jumps allow next


def chart_score(score: Score, *, part: str | None = None) -> Chart:
    """The chart of one part: by default the keyboard's, or all of them where there is no keyboard."""
    hands = _hands(score, part)
    bars = [_written_in(score, index, hands) for index in range(len(score.bars))]
    if not any(bars):
        raise MuseAgentError("the score has no notes to play")
    following = _following(score)
    _free_loose_ties(score, bars, following)
    _join_ties(bars)
    return Chart(
        score,
        struck=tuple(_share_unisons([w for w in bar if not w.note.tied]) for bar in bars),
        held=tuple(tuple(w for w in bar if w.note.tied) for bar in bars),
        lengths=tuple(float(bar.length) for bar in score.bars),
        following=following,
    )


def _hands(score: Score, part: str | None) -> dict[int, Hand | None]:
    """The staves to play, each with its hand."""
    if part is not None:
        staves = named_part(score, part)
    elif keyboard := hand_staves(score):
        staves = score.part_of(keyboard["right"]).staves
    else:
        staves = score.staves
    if len(staves) == 1 or len({score.part_of(staff) for staff in staves}) > 2:
        return dict.fromkeys(staves)
    return {staff: "right" if staff == staves[0] else "left" for staff in staves}


def named_part(score: Score, name: str) -> tuple[int, ...]:
    """The staves of the part with this number or name."""
    wanted = name.strip().casefold()
    numbered = [p for number, p in enumerate(score.parts, 1) if wanted in (str(number), p.name.casefold())]
    found = numbered or [p for p in score.parts if wanted in p.name.casefold()]
    if len(found) != 1:
        choices = ", ".join(f"{number} ({p.name or 'no name'})" for number, p in enumerate(score.parts, 1))
        raise MuseAgentError(f"{name!r} does not name one part; the score has {choices}")
    return found[0].staves


def _written_in(score: Score, index: int, hands: dict[int, Hand | None]) -> list[Written]:
    chords = [chord for chord in score.bars[index].chords if chord.notes and chord.staff in hands]
    trills = [s for s in score.spans if s.kind == "trill" and s.start.bar_index <= index <= s.end.bar_index]
    transpositions = {staff: score.part_of(staff).transposition for staff in hands}
    leads: dict[tuple[int, float], int] = defaultdict(int)
    written = []
    for chord in reversed(chords):
        onset, duration = float(chord.onset), float(chord.duration)
        if chord.grace:
            leads[chord.voice, onset] += 1
        trilled = any(s.staff == chord.staff and s.start <= Moment(index, chord.onset) < s.end for s in trills)
        shift = transpositions[chord.staff]
        partner = _tremolo_partner(chord, chords)
        for note in reversed(chord.notes):
            pitch = note.pitch.transposed(*shift) if any(shift) else note.pitch
            decoration: tuple[int, ...] = ()
            if chord.tremolo or chord.tremolo_pair:
                decoration = tuple(other.pitch.midi + shift[1] for other in chord.notes + partner.notes)
            elif chord.ornaments or trilled:
                reach = ORNAMENT_REACH_SEMITONES
                decoration = tuple(range(pitch.midi - reach, pitch.midi + reach + 1))
            lead = leads[chord.voice, onset] if chord.grace else 0
            hand = hands.get(note.staff, hands[chord.staff])
            optional = chord.hidden or chord.cue
            written.append(
                Written(note, chord, pitch, pitch.midi, hand, index, onset, duration, lead, optional, decoration)
            )
    written.reverse()
    return sorted(written, key=lambda w: (w.onset, -w.lead))


def _tremolo_partner(chord: Chord, chords: list[Chord]) -> Chord:
    if not chord.tremolo_pair:
        return chord
    onset: Fraction = chord.end if chord.tremolo_pair == "start" else chord.onset - chord.duration
    return next((other for other in chords if other.voice == chord.voice and other.onset == onset), chord)


def _free_loose_ties(score: Score, bars: list[list[Written]], following: tuple[tuple[int, ...], ...]) -> None:
    """A tie that no note leads up to may be a spread chord's or a fault in the file, so its key is struck or not."""
    ends = [{(w.midi, round(w.onset + w.duration, 4)) for w in bar} for bar in bars]
    for index, bar in enumerate(bars):
        for after in following[index]:
            ends[after] |= {(w.midi, 0) for w in bar if w.onset + w.duration > score.bars[index].length - 1e-4}
    for bar, reached in zip(bars, ends, strict=True):
        for position, written in enumerate(bar):
            if written.note.tied and (written.midi, round(written.onset, 4)) not in reached:
                bar[position] = replace(written, note=replace(written.note, tied=False), optional=True)


def _join_ties(bars: list[list[Written]]) -> None:
    """Lengthen each note that starts a tie by the notes that it holds."""
    open_ties: dict[int, tuple[list[Written], int]] = {}
    for bar in bars:
        for position, written in enumerate(bar):
            origin = (bar, position)
            if written.note.tied and written.midi in open_ties:
                origin = first_bar, first_position = open_ties.pop(written.midi)
                first = first_bar[first_position]
                first_bar[first_position] = replace(
                    first, duration=first.duration + written.duration, decoration=first.decoration or written.decoration
                )
            if written.note.tie:
                open_ties[written.midi] = origin


def _share_unisons(bar: list[Written]) -> tuple[Written, ...]:
    """Where voices meet on one key at one moment, only the longest note is asked for."""
    keys: dict[tuple[float, int, int], list[Written]] = defaultdict(list)
    for written in bar:
        keys[written.onset, written.lead, written.midi].append(written)
    return tuple(max(shared, key=lambda w: (not w.optional, w.duration)) for shared in keys.values())


def _following(score: Score) -> tuple[tuple[int, ...], ...]:
    following: list[set[int]] = [set() for _ in score.bars]
    for repeats in (True, False):
        for bar, after in pairwise(unfold(score, repeats=repeats)):
            following[bar].add(after)
    for index in range(len(score.bars) - 1):
        following[index].add(index + 1)
    return tuple(tuple(sorted(after, key=lambda a: (a <= index, a))) for index, after in enumerate(following))
