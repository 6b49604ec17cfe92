"""What remains after matching: notes out of place, the notes of ornaments, and wrong notes."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Collection, Iterable, Sequence

from museagent.practice.matching import Clock, Slot
from museagent.score import PlayedNote

MISPLACED_QUARTERS = 1.1
MISPLACED_SECONDS = 2.0
ORNAMENT_MARGIN_SECONDS = 0.3
WRONG_NOTE_SECONDS = 0.15
WITH_ITS_CHORD_SECONDS = 0.05  # a key further off than a tone stands for a note of a chord only if struck with it
FARTHEST_WRONG_SEMITONES = 5  # or an octave


def loose_notes(slots: Iterable[Slot], notes: Sequence[PlayedNote]) -> set[int]:
    return set(range(len(notes))) - {slot.played for slot in slots if slot.played is not None}


def ornament_notes(slots: Sequence[Slot], clocks: Sequence[Clock], notes: Sequence[PlayedNote]) -> dict[int, Slot]:
    """The unmatched notes that a trill, turn, mordent or tremolo accounts for."""
    loose, found = loose_notes(slots, notes), {}
    for slot in slots:
        if slot.written.decoration:
            end = float(clocks[slot.run].at(slot.position + slot.written.duration))
            for index in _between(notes, slot.time - ORNAMENT_MARGIN_SECONDS, end + 0.05):
                if index in loose and notes[index].pitch in slot.written.decoration:
                    found[index] = slot
    return found


def match_misplaced(
    slots: Sequence[Slot], clocks: Sequence[Clock], notes: Sequence[PlayedNote], loose: Collection[int]
) -> None:
    """Fill empty slots with loose notes of the right pitch that came up to a beat early or late."""

    def window(slot: Slot) -> tuple[float, float]:
        early, late = (float(clocks[slot.run].at(slot.position + way * MISPLACED_QUARTERS)) for way in (-1, 1))
        return max(early, slot.time - MISPLACED_SECONDS), min(late, slot.time + MISPLACED_SECONDS)

    def cost(slot: Slot, note: PlayedNote) -> float | None:
        return abs(note.onset - slot.time) if note.pitch == slot.written.midi else None

    for index, slot in _cheapest_pairs([slot for slot in slots if slot.due], notes, loose, window, cost).items():
        slot.played = index


def wrong_notes(slots: Sequence[Slot], notes: Sequence[PlayedNote], loose: Collection[int]) -> dict[int, Slot]:
    """Loose notes paired with the empty slots that they stand for."""
    chords = {(slot.run, slot.position, slot.written.hand) for slot in slots if slot.played is not None}

    def window(slot: Slot) -> tuple[float, float]:
        seconds = max(WRONG_NOTE_SECONDS, 0.5 * slot.reach)
        return slot.time - seconds, slot.time + seconds

    def cost(slot: Slot, note: PlayedNote) -> float | None:
        apart, late = abs(note.pitch - slot.written.midi), abs(note.onset - slot.time)
        if not apart or (apart > FARTHEST_WRONG_SEMITONES and apart != 12) or (not slot.due and apart > 2):
            return None
        if 2 < apart < 12 and late > WITH_ITS_CHORD_SECONDS and (slot.run, slot.position, slot.written.hand) in chords:
            return None
        return late / 0.05 + (1.5 if apart == 12 else apart) + (0 if slot.due else 3)

    return _cheapest_pairs([slot for slot in slots if not slot.written.optional], notes, loose, window, cost)


def _cheapest_pairs(
    slots: Sequence[Slot],
    notes: Sequence[PlayedNote],
    loose: Collection[int],
    window: Callable[[Slot], tuple[float, float]],
    cost: Callable[[Slot, PlayedNote], float | None],
) -> dict[int, Slot]:
    offers = [
        (price, number, index)
        for number, slot in enumerate(slots)
        if slot.played is None
        for index in _between(notes, *window(slot))
        if index in loose and (price := cost(slot, notes[index])) is not None
    ]
    pairs: dict[int, Slot] = {}
    taken = set()
    for _, number, index in sorted(offers):
        if index not in pairs and number not in taken:
            pairs[index] = slots[number]
            taken.add(number)
    return pairs


def _between(notes: Sequence[PlayedNote], start: float, end: float) -> range:
    return range(bisect_left(notes, start, key=lambda n: n.onset), bisect_right(notes, end, key=lambda n: n.onset))
