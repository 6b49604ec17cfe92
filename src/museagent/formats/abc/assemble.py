"""A tune's voices laid onto staves."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from statistics import median
from typing import Any

from museagent.formats.abc.names import ARTICULATIONS, JUMPS, ORNAMENTS, SPANS
from museagent.formats.abc.voice import Event, Sign, Voice, VoiceBar
from museagent.formats.draft import ZERO, BarDraft, Draft
from museagent.formats.values import written_value
from museagent.formats.words import DYNAMIC
from museagent.score import BASS, TREBLE, Chord, Clef, ClefChange, Key, KeyChange, Mark, Moment, Note, Score

_LOWEST_TREBLE_MEDIAN = 55  # MIDI; a staff with no clef of its own and lower notes gets a bass clef


def assemble(draft: Draft, voices: dict[str, Voice], layout: list[list[list[str]]]) -> Score:
    bars = {name: found for name, voice in voices.items() if (found := voice.finished_bars())}
    for staves in _parts(voices, bars, layout):
        members = [voices[name] for names in staves for name in names]
        part = draft.add_part(len(staves), next((voice.name for voice in members if voice.name), ""))
        semitones = members[0].transpose
        draft.parts[-1] = replace(part, transposition=(round(semitones * 7 / 12), semitones))
        for position, (staff, names) in enumerate(zip(part.staves, staves, strict=True)):
            draft.bar(0).clefs.append(ClefChange(staff, ZERO, _clef(bars[names[0]])))
            for layer, name in enumerate(names):
                _Placer(draft, staff, 4 * position + layer + 1, len(names)).place(bars[name])
    draft.join_ties()
    return draft.finish()


def _parts(
    voices: dict[str, Voice], bars: dict[str, list[VoiceBar]], layout: list[list[list[str]]]
) -> list[list[list[str]]]:
    """The layout's parts, then one for each voice that it omits. Two bare voices over a bass clef are a piano."""
    left = list(bars)
    parts = []
    for part in layout:
        staves = []
        for names in part:
            staves += [present] if (present := [name for name in dict.fromkeys(names) if name in left]) else []
            left = [name for name in left if name not in present]
        parts += [staves] if staves else []
    parts += [[[name]] for name in left]
    if not layout and len(left) == 2 and _clef(bars[left[1]]).sign == "F":
        names = [voices[name].name.lower() for name in left]
        if not any(names) or any(word in " ".join(names) for word in ("piano", "left", "lh", "l.h")):
            return [[[name] for name in left]]
    return parts


def _clef(bars: list[VoiceBar]) -> Clef:
    if stated := [sign for sign in bars[0].events[0].signs if isinstance(sign, Clef)]:
        return stated[-1]
    pitches = [head.pitch.midi for bar in bars[:8] for event in bar.events for head in event.heads]
    return BASS if pitches and median(pitches) < _LOWEST_TREBLE_MEDIAN else TREBLE


class _Placer:
    """Adds one voice to a staff of the draft's last part."""

    def __init__(self, draft: Draft, staff: int, voice: int, voices_on_staff: int) -> None:
        self.draft, self.staff, self.voice, self.overlay_step = draft, staff, voice, voices_on_staff
        self.staves = draft.parts[-1].staves
        self.slurs = 0

    def place(self, bars: list[VoiceBar]) -> None:
        for index, source in enumerate(bars):
            bar = self.draft.bar(index)
            self._merge_frame(index, bar, source.frame)
            now, layer = ZERO, 0
            for event, beam in zip(source.events, _beams(source.events), strict=True):
                now, layer = now if event.layer == layer else ZERO, event.layer
                chord = self._chord(event, now, beam)
                bar.chords.append(chord)
                self._place_slurs(event, chord, Moment(index, now))
                self._place_signs(event.signs, bar, Moment(index, now), chord.duration)
                now = chord.end
                bar.length = max(bar.length, now)
            self._place_signs(source.closing, bar, Moment(index, now), ZERO)

    def _merge_frame(self, index: int, bar: BarDraft, frame: BarDraft) -> None:
        if frame.meter:
            self.draft.set_meter(index, frame.meter)
        bar.number = frame.number if bar.number is None else bar.number
        bar.barline = frame.barline if bar.barline == "single" else bar.barline
        for name in ("unmetered", "repeat_start", "repeat_times", "endings"):
            setattr(bar, name, getattr(bar, name) or getattr(frame, name))
        bar.multi_rest = min(bar.multi_rest, frame.multi_rest) if bar.chords else frame.multi_rest

    def _chord(self, event: Event, onset: Fraction, beam: Any) -> Chord:
        names = [sign for sign in event.signs if isinstance(sign, str)]
        staff = max(self.staves[0], min(self.staves[-1], self.staff + event.staff_shift))
        fingers = dict(enumerate(name for name in names if name.isdigit()))
        notes = tuple(
            Note(
                self.draft.new_id("n"),
                head.pitch,
                staff,
                head.tie,
                False,
                head.accidental,
                head.fingering or fingers.get(at),
            )
            for at, head in enumerate(event.heads)
        )
        duration = event.length * event.tuplet.normal / event.tuplet.actual if event.tuplet else event.length
        value, dots, tuplet = written_value(duration, event.tuplet)
        return Chord(
            self.draft.new_id("c" if notes else "r"),
            onset,
            ZERO if event.grace else duration,
            staff,
            self.voice + event.layer * self.overlay_step,
            notes,
            value=None if event.whole_bar else value,
            dots=0 if event.whole_bar else dots,
            tuplet=None if event.whole_bar or event.grace else tuplet,
            grace=event.grace,
            hidden=event.hidden or "invisible" in names,
            beam=beam,
            articulations=tuple(ARTICULATIONS[name] for name in names if name in ARTICULATIONS),
            ornaments=tuple(ORNAMENTS[name] for name in names if name in ORNAMENTS),
            fermata="fermata" in names or "invertedfermata" in names,
            arpeggio="arpeggio" in names,
            tremolo=next((len(name) for name in names if set(name) == {"/"}), 0),
            lyrics=tuple(event.lyrics),
        )

    def _place_slurs(self, event: Event, chord: Chord, moment: Moment) -> None:
        for _ in range(min(event.slur_stops, self.slurs)):
            self.draft.close_span((self.staff, self.voice, self.slurs), moment, chord=chord.id)
            self.slurs -= 1
        for _ in range(event.slur_starts):
            self.slurs += 1
            self.draft.open_span((self.staff, self.voice, self.slurs), "slur", chord.staff, moment, chord=chord.id)

    def _place_signs(self, signs: list[Sign], bar: BarDraft, moment: Moment, duration: Fraction) -> None:
        onset, staff = moment.onset, self.staff
        for sign in signs:
            if isinstance(sign, Clef):
                bar.clefs.append(ClefChange(staff, onset, sign))
            elif isinstance(sign, Key):
                bar.keys.append(KeyChange(staff, onset, sign))
            elif isinstance(sign, Mark):
                bar.marks.append(replace(sign, onset=onset, staff=staff))
            elif DYNAMIC.fullmatch(sign):
                bar.marks.append(Mark("dynamic", onset, staff, sign, above=False))
            elif sign in JUMPS:
                bar.marks.append(Mark("jump", onset, staff, JUMPS[sign]))
            elif sign in ("segno", "coda"):
                bar.marks.append(Mark("segno" if sign == "segno" else "coda", onset, staff))
            else:
                self._place_span({"ped": "ped(", "ped-up": "ped)"}.get(sign, sign), moment, duration)

    def _place_span(self, name: str, moment: Moment, duration: Fraction) -> None:
        if name[:-1] not in SPANS:
            return
        kind: Any
        kind, octaves = SPANS[name[:-1]]
        if name[-1] == "(":
            self.draft.open_span((self.staff, kind), kind, self.staff, moment, octaves=octaves)
        elif name[-1] == ")":
            end = replace(moment, onset=moment.onset + duration) if kind == "trill" else moment
            self.draft.close_span((self.staff, kind), end)


def _beams(events: list[Event]) -> Iterator[str | None]:
    """Notes shorter than a quarter share a beam when nothing parts them."""
    short = [bool(event.heads) and event.length < 1 for event in events]
    linked = [False] * len(events)  # to the previous one of its kind
    following = [False] * len(events)
    main, joined = None, True
    for at, event in enumerate(events):
        joined &= event.joined
        before = (at - 1 if at and events[at - 1].grace else None) if event.grace else main
        if before is not None and short[at] and short[before] and (event.grace or joined):
            linked[at] = following[before] = True
        if not event.grace:
            main, joined = at, True
    return ((None, "begin", "end", "continue")[2 * left + right] for left, right in zip(linked, following, strict=True))
