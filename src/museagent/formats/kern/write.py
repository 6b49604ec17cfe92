"""Writing Humdrum kern, with a spine for each voice."""

import html
from collections import defaultdict
from collections.abc import Callable, Iterator
from fractions import Fraction

from museagent.formats.beams import beam_groups
from museagent.formats.kern.tokens import ARTICULATIONS, OCTAVES, ORNAMENTS, pitch_text, recip
from museagent.formats.lanes import LaidBar, Lane, lay_out
from museagent.formats.spans import end_chords
from museagent.score import Bar, Chord, Key, Mark, Score
from museagent.score.notes import dotted
from museagent.score.pitch import ORDER_OF_SHARPS, key_alter

_SIGNS = {name: sign for table in (ARTICULATIONS, ORNAMENTS) for sign, name in table.items()}
_OCTAVE_NAMES = {octaves: name for name, octaves in OCTAVES.items()}
_MAIN = 10**6  # sorts a moment's notes after its signs and grace notes

Column = tuple[int, int | str]  # a staff, and a layer or the kind of a spine beside it
Rows = dict[tuple[Fraction, int], dict[Column, str]]  # by onset and order; below 0 are interpretations and comments


def kern_bytes(score: Score) -> bytes:
    return ("\n".join(_Writer(score).lines()) + "\n").encode(errors="replace")


def _escaped(text: str) -> str:
    return html.escape(" ".join(text.split()), quote=False)


class _Writer:
    def __init__(self, score: Score) -> None:
        self.score = score
        self.layers = dict.fromkeys(score.staves, 1)
        self.verses: dict[int, int] = defaultdict(int)
        for chord in (chord for bar in score.bars for chord in bar.chords if chord.lyrics):
            self.verses[chord.staff] = max(self.verses[chord.staff], *(lyric.verse for lyric in chord.lyrics))
        self.tops = {part.staves[0] for part in score.parts}
        self.slurs: dict[str, str] = defaultdict(str)
        self.rows: dict[int, Rows] = defaultdict(lambda: defaultdict(dict))
        for span in score.spans:
            if span.kind == "slur" and (chords := end_chords(score, span)):
                self.slurs[chords[0].id] += "("
                self.slurs[chords[1].id] += ")"
            elif span.kind == "pedal" or span.octaves in _OCTAVE_NAMES:
                name, order = (_OCTAVE_NAMES[span.octaves], -6) if span.octaves else ("ped", -4)
                self.rows[span.start.bar_index][span.start.onset, order][span.staff, 1] = f"*{name}"
                self.rows[span.end.bar_index][span.end.onset, order - 1][span.staff, 1] = f"*X{name}"
            elif span.kind in ("crescendo", "diminuendo") and (chords := end_chords(score, span)):
                column, (start, stop) = self._dynamics(span.staff), "<[" if span.kind == "crescendo" else ">]"
                for moment, chord, sign in ((span.start, chords[0], start), (span.end, chords[1], stop)):
                    index = moment.bar_index - (chord not in score.bars[moment.bar_index].chords and sign == stop)
                    row = self.rows[index][chord.onset, _MAIN]
                    row[column] = f"{row.get(column, '')} {sign}".strip()

    def _dynamics(self, staff: int) -> Column:
        return self.score.part_of(staff).staves[0], "**dynam"

    def columns(self) -> Iterator[Column]:
        for staff in reversed(self.score.staves):
            yield from ((staff, layer) for layer in range(1, self.layers[staff] + 1))
            yield from ((staff, f"**text {verse}") for verse in range(1, self.verses[staff] + 1))
            yield from [(staff, "**dynam")] if staff in self.tops else []

    def _row(self, token: Callable[[int], str]) -> str:
        return "\t".join(token(staff) if isinstance(layer, int) else "*" for staff, layer in self.columns())

    def lines(self) -> Iterator[str]:
        score = self.score
        records = [("COM", score.composer), ("OTL", score.title), *(("OPR", line) for line in score.credits)]
        yield from (
            f"!!!{code}: {_escaped(text).replace(',', '&#44;' if code == 'COM' else ',')}"
            for code, text in records
            if text
        )
        yield "\t".join("**kern" if isinstance(kind, int) else kind.split()[0] for _, kind in self.columns())
        yield self._row(lambda staff: f"*part{score.parts.index(score.part_of(staff)) + 1}")
        yield self._row(lambda staff: f"*staff{staff}")
        if any(part.name for part in score.parts):
            yield self._row(
                lambda staff: f'*I"{" ".join(score.part_of(staff).name.split())}' if staff in self.tops else "*"
            )
        if any(any(part.transposition) for part in score.parts):
            yield self._row(lambda staff: "*ITrd{}c{}".format(*(-step for step in score.part_of(staff).transposition)))
        before, section = None, 0
        with_endings = any(bar.endings for bar in score.bars)
        for index, laid in enumerate(lay_out(score)):
            bar = laid.bar
            if before or bar.number or bar.repeat_start:
                yield "\t".join(_barline(before, bar) for _ in self.columns())
            if with_endings and (not before or bar.endings != before.endings):
                section += not bar.endings
                label = f"*>{_letters(section)}{bar.endings[0] if bar.endings else ''}"
                yield "\t".join(label for _ in self.columns())
            yield from [f"!!LO:{'PB' if bar.starts == 'page' else 'LB'}:g=original"] if bar.starts else []
            yield from self._bar(index, laid, before)
            before = bar
        yield "\t".join(_barline(before, None) for _ in self.columns())
        yield "\t".join("*-" for _ in self.columns())
        yield from ("!!!RDF**kern: > = above", "!!!RDF**kern: < = below")

    def _bar(self, index: int, laid: LaidBar, before: Bar | None) -> Iterator[str]:
        rows, bar = self.rows[index], laid.bar
        for clef in bar.clefs:
            shift = "v" * -clef.clef.octave + "^" * clef.clef.octave
            rows[clef.onset, -12][clef.staff, 1] = f"*clef{clef.clef.sign}{shift}{clef.clef.line}"
        for key in bar.keys:
            rows[key.onset, -11][key.staff, 1] = _signature(key.key, self.score.part_of(key.staff).transposition)
        for staff in self.score.staves if bar.meter and (not before or before.meter != bar.meter) else ():
            rows[Fraction(0), -10][staff, 1] = f"*M{bar.meter}"
            if bar.meter and bar.meter.symbol:
                rows[Fraction(0), -9][staff, 1] = "*met(c)" if bar.meter.symbol == "common" else "*met(c|)"
        for lane in laid.lanes:
            self._add_lane(rows, lane)
        onsets = sorted({chord.onset for lane in laid.lanes for chord in lane.chords if not chord.grace})
        for count, mark in enumerate(bar.marks):
            self._add_mark(rows, mark, max(onset for onset in onsets if onset <= max(Fraction(0), mark.onset)), count)
        yield from self._rearrange({lane.staff: lane.layer for lane in laid.lanes})
        for (_, order), row in sorted(rows.items()):
            if order < 0 or any(isinstance(layer, int) for _, layer in row):
                null = "." if order >= 0 and next(iter(row.values()))[0] != "!" else next(iter(row.values()))[0]
                yield "\t".join(row.get(column, null) for column in self.columns())

    def _rearrange(self, wanted: dict[int, int]) -> Iterator[str]:
        for staff, count in wanted.items():
            while (now := self.layers[staff]) != count:
                sign = "*^" if now < count else "*v"
                moving = {(staff, layer) for layer in range(min(now, count), now + 1)}
                yield "\t".join(sign if column in moving else "*" for column in self.columns())
                self.layers[staff] = min(now + 1, count)

    def _add_mark(self, rows: Rows, mark: Mark, onset: Fraction, count: int) -> None:
        if mark.metronome:
            rows[onset, -8][mark.staff, 1] = f"*MM{mark.metronome.quarters_per_minute:.6g}"
        if mark.kind == "dynamic":
            row, column = rows[onset, _MAIN], self._dynamics(mark.staff)
            row[column] = f"{_escaped(mark.text)} {row.get(column, '')}".strip()
        elif (
            text := f"[{mark.kind}]" if mark.kind in ("segno", "coda") else _escaped(mark.text).replace(":", "&colon;")
        ):
            rows[onset, _MAIN - 1000 + count][mark.staff, 1] = f"!LO:TX:{'a' if mark.above else 'b'}:t={text}"

    def _add_lane(self, rows: Rows, lane: Lane) -> None:
        beams = {at: sign for group in beam_groups(lane.chords) for at, sign in ((group[0], "L"), (group[-1], "J"))}
        for at, chord in enumerate(lane.chords):
            row = rows[chord.onset, at if chord.grace else _MAIN]
            row[lane.staff, lane.layer] = self._token(chord, lane.staff) + beams.get(at, "")
            for lyric in chord.lyrics:
                opening, close = lyric.syllabic in ("middle", "end"), lyric.syllabic in ("begin", "middle")
                text = _escaped(lyric.text)
                text = f"&#{ord(text[0])};{text[1:]}" if text[:1] in ("!", "*", "=", ".") else text
                row[chord.staff, f"**text {lyric.verse}"] = "-" * opening + text + "-" * close or "."

    def _token(self, chord: Chord, home: int) -> str:
        rhythm = recip(dotted(chord.value, chord.dots) if chord.grace and chord.value else chord.duration, chord.dots)
        hidden, slurs = "yy" * chord.hidden, self.slurs.get(chord.id, "")
        grace = {"acciaccatura": "q", "appoggiatura": "qq"}.get(chord.grace or "", "")
        signs = "".join(_SIGNS.get(name, "") for name in (*chord.articulations, *chord.ornaments)) + ";" * chord.fermata
        steps, semitones = self.score.part_of(home).transposition
        heads = [
            "[" * (note.tie and not note.tied)
            + f"{rhythm}{grace}{pitch_text(note.pitch.transposed(steps, semitones))}"
            + {-1: ">", 1: "<"}.get(note.staff - home, "")
            + {"up": "/", "down": "\\"}.get(chord.stem or "", "")
            + ":" * chord.arpeggio
            + ("_" if note.tie else "]") * note.tied
            + hidden
            for note in chord.notes
        ]
        return (
            "(" * slurs.count("(") + (" ".join(heads) or f"{rhythm}{grace}r{hidden}") + signs + ")" * slurs.count(")")
        )


def _letters(number: int) -> str:
    return "".join(chr(ord("A") + int(digit)) for digit in str(max(0, number - 1)))


def _signature(key: Key, transposition: tuple[int, int]) -> str:
    fifths = key.fifths + 7 * transposition[1] - 12 * transposition[0]
    alters = [(step, key_alter(fifths, step)) for step in ORDER_OF_SHARPS[:: 1 if fifths > 0 else -1]]
    return "*k[" + "".join(step.lower() + "#" * alter + "-" * -alter for step, alter in alters if alter) + "]"


def _barline(before: Bar | None, after: Bar | None) -> str:
    number = str(after.number) if after and (not before or after.number != before.number) else ""
    closes, opens = bool(before and before.repeat_times), bool(after and after.repeat_start)
    if closes or opens:
        return f"={number}" + (":|!|:" if closes and opens else ":|!" if closes else "!|:")
    if before and before.barline == "final":
        return f"={number}|!" if after else "=="
    return f"={number}" + ("-" if not before else "||" if before.barline == "double" else "")
