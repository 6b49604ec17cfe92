"""Whether a note, rest or sign passes a test."""

from functools import cached_property

from museagent.agent.language.spelling import bare
from museagent.agent.occurrences import Occurrence, occurrences, sung_words
from museagent.agent.passage import Passage
from museagent.agent.query.model import Test
from museagent.agent.things import has_value, is_named
from museagent.score import Moment, Note, Pitch
from museagent.score.lookup import clef_at, key_at
from museagent.score.notes import dotted
from museagent.score.pitch import key_alter
from museagent.theory.clefs import TOP_LINE, position_of
from museagent.theory.tones import BLACK_KEYS


class Judge:
    """Tests the things of one passage."""

    def __init__(self, passage: Passage) -> None:
        self.passage = passage

    def passes(self, item: Occurrence, tests: tuple[Test, ...]) -> bool:
        wanted: dict[object, bool] = {}
        for test in tests:
            if test.negated and self.fits(item, test):
                return False
            if not test.negated:
                group = test.value if test.kind == "trait" and test.value not in ("sharp", "flat") else test.kind
                wanted[group] = wanted.get(group, False) or self.fits(item, test)
        return all(wanted.values())

    def fits(self, item: Occurrence, test: Test) -> bool:
        chord, value = item.chord, test.value
        match test.kind:
            case "pitch":
                return any(is_named(note.pitch, value) for note in item.notes)
            case "letter":
                return any(n.pitch.step == value.step and value.octave in (None, n.pitch.octave) for n in item.notes)
            case "value":
                return bool(chord and has_value(chord, value, rest=False))
            case "higher" | "lower":
                limit, side = Pitch(value.step, value.octave, value.alter).midi, 1 if test.kind == "higher" else -1
                return any(side * (note.pitch.midi - limit) > 0 for note in item.notes)
            case "longer" | "shorter":
                side = 1 if test.kind == "longer" else -1
                return bool(chord and side * (chord.duration - dotted(value.value, value.dots)) > 0)
            case "sign":
                return value in item.tags or any(value in sign.tags for sign in self.signs_on(item))
            case "words":
                said = [item.name, *item.name.split()] if not item.chord else self.words_on(item)
                return any(bare(value) == bare(text) or (" " in value and bare(value) in bare(text)) for text in said)
            case "trait":
                return self._has_trait(item, value)
        return True  # a test of a whole chord or leap

    def signs_on(self, item: Occurrence) -> list[Occurrence]:
        """Those attached to a note, those that start with it, and those that last over it."""
        if "note" not in item.tags and "rest" not in item.tags:
            return []
        now = Moment(item.bar_index, item.onset)
        found = []
        for sign in self._signs_by_bar.get(item.bar_index, ()):
            if sign.end:
                on_staff = sign.staff == item.staff or "slur" not in sign.tags
                over = Moment(sign.bar_index, sign.onset) <= now and (
                    now <= sign.end if "slur" in sign.tags else now < sign.end
                )
                found += [sign] * (on_staff and over)
            elif sign.chord:
                found += [sign] * bool(item.chord and sign.chord.id == item.chord.id and sign.note in (None, item.note))
            elif sign.staff and sign.onset == item.onset:
                found.append(sign)
        return found

    def words_on(self, item: Occurrence) -> list[str]:
        """The syllables that are sung to a note, the words that start on it, and the directions printed there."""
        lyrics = item.chord.lyrics if item.chord else ()
        words = [self._words[item.chord.id, lyric.verse] for lyric in lyrics if item.chord]
        printed = [sign.name for sign in self.signs_on(item) if not sign.chord]
        starting = [word for word, lyric in zip(words, lyrics, strict=True) if lyric.syllabic in ("single", "begin")]
        return [*(lyric.text for lyric in lyrics), *starting, *printed, *(w for name in printed for w in name.split())]

    def sung_on(self, item: Occurrence) -> tuple[str, str] | None:
        """The syllable that a note has or holds on, and the whole word."""
        first = max(0, item.bar_index - 1)
        sung = [
            chord
            for index, bar in enumerate(self.passage.score.bars[first : item.bar_index + 1], first)
            for chord in bar.chords
            if chord.lyrics and chord.staff == item.staff and (index, chord.onset) <= (item.bar_index, item.onset)
        ]
        return (sung[-1].lyrics[0].text, self._words[sung[-1].id, sung[-1].lyrics[0].verse]) if sung else None

    @cached_property
    def _words(self) -> dict[tuple[str, int], str]:
        return sung_words(self.passage.score)

    def position(self, item: Occurrence, note: Note) -> int:
        """Steps above the bottom line, as printed."""
        score, now = self.passage.score, Moment(item.bar_index, item.onset)
        lines = (s for s in score.spans if s.kind == "octave" and s.staff == note.staff and s.start <= now < s.end)
        return position_of(clef_at(score, note.staff, now), note.pitch) - 7 * sum(span.octaves for span in lines)

    @cached_property
    def _signs_by_bar(self) -> dict[int, list[Occurrence]]:
        bars: dict[int, list[Occurrence]] = {}
        for sign in occurrences(self.passage):
            for index in range(sign.bar_index, (sign.end.bar_index if sign.end else sign.bar_index) + 1):
                bars.setdefault(index, []).append(sign)
        return bars

    def _has_trait(self, item: Occurrence, trait: str) -> bool:
        if not (chord := item.chord):
            return False
        of_chords = {
            "rest": chord.is_rest,
            "beamed": chord.beam is not None,
            "with the stem up": chord.stem == "up",
            "with the stem down": chord.stem == "down",
        }
        if trait in of_chords:
            return of_chords[trait]
        start, end = (self.passage.beat_of(item.bar_index, onset) for onset in (item.onset, chord.end))
        if trait == "off-beat":
            return start.denominator > 1
        if trait == "syncopated":  # struck off the beat or on a bar's last, and held over the next
            held = any(note.tie and not note.tied for note in item.notes) and end.denominator == 1
            last = chord.end == self.passage.score.bars[item.bar_index].length and item.onset > 0
            return (start.denominator > 1 and (held or end > int(start) + 1)) or (held and last)
        return any(self._note_has(item, note, trait) for note in item.notes)

    def _note_has(self, item: Occurrence, note: Note, trait: str) -> bool:
        pitch = note.pitch
        match trait:
            case "chromatic":
                key = key_at(self.passage.score, note.staff, Moment(item.bar_index, item.onset))
                return pitch.alter != key_alter(key.fifths, pitch.step)
            case "on a ledger line":
                return not -2 < self.position(item, note) < TOP_LINE + 2
            case "above the staff":
                return self.position(item, note) > TOP_LINE
            case "below the staff":
                return self.position(item, note) < 0
        return {
            "sharp": pitch.alter > 0,
            "flat": pitch.alter < 0,
            "natural": pitch.alter == 0,
            "black-key": pitch.midi % 12 in BLACK_KEYS,
            "white-key": pitch.midi % 12 not in BLACK_KEYS,
            "tied on": note.tie,
            "tied over": note.tied,
        }[trait]
