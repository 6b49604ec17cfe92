"""What a question looks for: a sign, a pitch, a note value, or some of these together ("a staccato C")."""

from dataclasses import dataclass
from typing import Annotated

from museagent.agent.answer import WrongTool
from museagent.agent.language.terms import SIGN_KINDS, NoteName, NoteValue
from museagent.agent.matching import terms_of
from museagent.agent.occurrences import Occurrence, note_occurrences, occurrences
from museagent.agent.passage import Passage
from museagent.agent.phrasing import listed, rhythm_name, value_name
from museagent.agent.question import Question
from museagent.agent.tool import Slot
from museagent.score import Chord, Pitch

THING_KINDS = frozenset({*SIGN_KINDS, "category", "pitch", "value"})
MARKINGS = ("dynamic", "articulation", "ornament", "expression", "tempo", "pace", "pedal", "repeat", "jump", "ending")
_NOUNS = {
    "pace": "tempo change",
    "expression": "expression marking",
    "dynamic": "dynamic marking",
    "articulation": "articulation mark",
    "repeat": "repeat sign",
    "barline": "double barline or repeat sign",
    "pedal": "pedal mark",
    "ending": "first or second ending",
    "jump": "da capo, dal segno or coda sign",
}


def noun_of(tag: str) -> str:
    return _NOUNS.get(tag, tag)


def read_thing(question: Question) -> str | None:
    names = [
        written_value(t.value) if t.kind == "value" else str(t.value) for t in question.terms if t.kind in THING_KINDS
    ]
    if question.says("^(?:which|what) (?:chord|triad|interval|note)s? (?:do|does)"):
        names = [name for name in names if name != "repeat"]  # the verb, and not the sign
    for words, name in (
        ("slow(?:s|ing)? down|gets? slower", "ritardando"),
        ("speed(?:s|ing)? up|gets? faster", "accelerando"),
    ):
        names += [name] * question.says(words)
    return ", ".join({"pace": "tempo change", "jump": "navigation mark"}.get(name, name) for name in names) or None


What = Annotated[
    str,
    Slot(
        "A pitch (F#4, or F# in any octave), a value (dotted quarter note), a sign (ff, trill, tie, repeat) or a kind "
        "(dynamic, articulation, ornament, accidental, rest, expression, tempo change, chord symbol).",
        read_thing,
        THING_KINDS,
    ),
]


@dataclass(frozen=True, slots=True)
class Thing:
    categories: tuple[str, ...] = ()
    signs: tuple[str, ...] = ()
    pitches: tuple[NoteName, ...] = ()
    values: tuple[NoteValue, ...] = ()

    @classmethod
    def parse(cls, text: str) -> "Thing":
        terms = [term for name in text.split(",") for term in terms_of(name.strip())]
        categories = tuple(t.value for t in terms if t.kind == "category")
        pitches, values = (tuple(t.value for t in terms if t.kind == kind) for kind in ("pitch", "value"))
        thing = cls(categories, tuple(t.value for t in terms if t.kind in SIGN_KINDS), pitches, values)
        if thing == cls():
            raise WrongTool(f"I do not know how to look for “{text}”.")
        return thing

    @property
    def tags(self) -> tuple[str, ...]:
        return self.signs or self.categories

    def __str__(self) -> str:
        notes = " ".join(
            listed(names, last=" or ") for names in (map(written_value, self.values), self.pitches)
        ).strip()
        signs = listed((noun_of(tag) for tag in dict.fromkeys(self.tags)), last=" or ")
        return " on ".join(filter(None, (signs, notes)))

    def find(self, passage: Passage) -> list[Occurrence]:
        if self.tags:
            found = [item for item in occurrences(passage) if item.tags.intersection(self.tags)]
            return [item for item in found if self._fits(item)]
        if self.pitches:
            return [item for item in note_occurrences(passage) if self._fits(item)]
        return [
            Occurrence(rhythm_name(e.chord), frozenset({"value"}), e.bar_index, e.chord.onset, e.chord.staff, e.chord)
            for e in passage.events
            if not e.chord.grace and any(has_value(e.chord, value, rest=False) for value in self.values)
        ]

    def _fits(self, item: Occurrence) -> bool:
        if self.pitches and not any(is_named(note.pitch, name) for note in item.notes for name in self.pitches):
            return False
        return not self.values or bool(item.chord and any(has_value(item.chord, v) for v in self.values))


def is_named(pitch: Pitch, name: NoteName) -> bool:
    return (pitch.step, pitch.alter) == name[:2] and name.octave in (None, pitch.octave)


def has_value(chord: Chord, value: NoteValue, *, rest: bool | None = None) -> bool:
    written = chord.value or (4 if chord.is_rest else None)
    wanted_rest = rest if value.rest is None else value.rest
    same = (written, chord.dots) == value[:2] and (bool(chord.tuplet) or not value.tuplet)
    return same and wanted_rest in (None, chord.is_rest)


def written_value(value: NoteValue) -> str:
    return "triplet " * value.tuplet + value_name(value.value, value.dots) + (" rest" if value.rest else " note")
