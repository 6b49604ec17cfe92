"""The states of the harmony model, and which weight scores what.

A state is a key and a numeral. Every score is a sum of named weights, so each table here holds positions in one
weight vector; fitting (`bench.harmony_fitting`) counts the same positions.
"""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

import numpy as np

from museagent.theory.chords import AUGMENTED_SIXTHS, ChordName
from museagent.theory.harmony.evidence import CUES, LOWEST_TONE, TONES
from museagent.theory.harmony.labels import WEIGHTS_FILE
from museagent.theory.keys import MAX_SIGNATURE, Tonality
from museagent.theory.numerals import chord_of
from museagent.theory.tones import Tone

CADENTIAL = "Cad64"
# Each mode's numerals by the part that they play. The two modes have the same number, so that states form a grid.
_NUMERALS = {
    "major": {
        "I": "I i",
        "mediant": "vi iii vi7 iii7 IM7 bVI bIII bVII v",
        "predominant": "ii ii7 IV IVM7 iv iio iiø7 bII",
        "cadential": CADENTIAL,
        "V": "V V7 V+",
        "vii": "viio viio7 viiø7",
        "to V": "V/V V7/V viio/V viio7/V viiø7/V It6 Ger65 Fr43",
        "applied": "V7/IV I+ viio/IV viio7/IV V/ii V7/ii viio/ii viio7/ii V/vi V7/vi viio/vi viio7/vi V/iii V7/iii "
        "viio7/iii",
    },
    "minor": {
        "I": "i I",
        "mediant": "VI III VIM7 IIIM7 i7 VII v v7 III+ viø7 vio",
        "predominant": "iio iiø7 iv iv7 IV ii bII ii7",
        "cadential": CADENTIAL,
        "V": "V V7 V+",
        "vii": "viio viio7 viiø7",
        "to V": "V/V V7/V viio/V viio7/V viiø7/V It6 Ger65 Fr43",
        "applied": "V7/iv viio/iv viio7/iv V7/III V7/VI viio7/III V7/VII viio7/VII viio7/VI V7/bII viiø7/VI vii vi",
    },
}
MODES = tuple(_NUMERALS)
KEYS = tuple(Tonality.of_signature(n, mode) for mode in MODES for n in range(-MAX_SIGNATURE, MAX_SIGNATURE + 1))
NUMERALS = [[(n, part) for part, numerals in _NUMERALS[mode].items() for n in numerals.split()] for mode in MODES]
_OUTSIDE = {1: "second", 3: "fourth", 5: "sixth", 6: "added seventh"}


class _Names(dict[str, int]):
    def table(self, names: Iterable[object]) -> np.ndarray:
        return np.array([self.setdefault(n, len(self)) if isinstance(n, str) else self.table(n) for n in names])  # type: ignore[arg-type]


@dataclass(frozen=True, eq=False)
class Model:
    names: tuple[str, ...]
    chords: list[tuple[ChordName, bool]]  # and whether it is a cadential six-four
    chord_of_state: np.ndarray  # key, numeral -> position in `chords`
    # The rest are positions in the weight vector.
    role: np.ndarray  # cue, tone, chord
    degree: np.ndarray  # tone, key
    signature: np.ndarray  # signature, key
    from_home: np.ndarray  # home key, key
    numeral: np.ndarray  # mode, numeral
    succession: np.ndarray  # term, mode, numeral before, numeral after
    modulation: np.ndarray  # key before, key after
    leaving: np.ndarray  # mode, numeral before a modulation
    entering: np.ndarray  # mode, numeral after one
    change: np.ndarray  # metrical level of a stretch's start, strongest level within it (4 for none)


@cache
def build_model() -> Model:
    names = _Names()
    chords: dict[tuple[ChordName, bool], int] = {}
    in_c = [[chord_of(n, Tonality(Tone(0), mode)) for n, _ in NUMERALS[m]] for m, mode in enumerate(MODES)]
    states = [
        [
            chords.setdefault(
                (ChordName(Tone(c.root.fifths + key.tonic.fifths), c.quality), n == CADENTIAL), len(chords)
            )
            for c, (n, _) in zip(in_c[key.is_minor], NUMERALS[key.is_minor], strict=True)
        ]
        for key in KEYS
    ]
    tones = range(LOWEST_TONE, LOWEST_TONE + TONES)
    roles = _Names()
    role = roles.table([[_role(t - c.root.fifths, c.quality, cadential) for c, cadential in chords] for t in tones])
    signatures = range(-MAX_SIGNATURE, MAX_SIGNATURE + 1)
    played = [list(zip(in_c[mode], NUMERALS[mode], strict=True)) for mode in range(len(MODES))]
    tables = {
        "role": names.table([[f"{cue}: {name}" for name in roles] for cue in CUES])[:, role],
        "degree": names.table([[_degree(tone - key.tonic.fifths, key.mode) for key in KEYS] for tone in tones]),
        "signature": names.table([[f"signature: {_clip(k.fifths - n, 2)}" for k in KEYS] for n in signatures]),
        "from_home": names.table([[f"home: {_relation(home, key)}" for key in KEYS] for home in KEYS]),
        "numeral": names.table([[f"{mode}: {n}" for n, _ in NUMERALS[m]] for m, mode in enumerate(MODES)]),
        "succession": names.table(
            [[[[term(a, b) for b in mode] for a in mode] for mode in played] for term in (_parts, _motion)]
        ),
        "modulation": names.table([[f"modulation: {_relation(a, b)}" for b in KEYS] for a in KEYS]),
        "leaving": names.table([[f"leaving: {part}" for _, part in mode] for mode in NUMERALS]),
        "entering": names.table([[f"entering: {part}" for _, part in mode] for mode in NUMERALS]),
        "change": names.table([[f"change: {a}{' across' * (b < a)}" for b in range(5)] for a in range(4)]),
    }
    return Model(tuple(names), list(chords), np.array(states), **tables)


@cache
def shipped_weights() -> np.ndarray:
    named = json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))
    return np.array([named[name] for name in build_model().names], np.float32)


@cache
def _role(fifths: int, quality: str, cadential: bool) -> str:
    """What a note so far from a chord's root is to it."""
    chord, tone = ChordName(Tone(0), quality), Tone(fifths)
    if tone in chord.tones:
        member = ("root", "third", "fifth", "seventh")[chord.tones.index(tone)]
        if cadential:
            return "cadential bass" if member == "fifth" else "third"
        if quality in AUGMENTED_SIXTHS or (quality.startswith("diminished") and member != "root"):
            return "dissonant member"
        if member == "seventh" and quality == "dominant seventh":
            return "dominant seventh"
        return member
    if chord.member(tone):
        return "respelled"
    if any(tone.step == member.step for member in chord.tones):
        return "clash"
    return _OUTSIDE[Tone(0).up_to(tone).steps]


def _degree(fifths: int, mode: str) -> str:
    return f"degree of {mode}: {fifths}" if -5 <= fifths <= 7 else "degree: remote"


def _relation(first: Tonality, second: Tonality) -> str:
    if first.tonic == second.tonic:
        return "same" if first == second else "parallel"
    if abs(change := second.fifths - first.fifths) > 1:
        return "far" if abs(change) > 2 else "two away"
    return f"{change} {'same' if first.mode == second.mode else 'other'} mode"


_Played = tuple[ChordName, tuple[str, str]]


def _parts(before: _Played, after: _Played) -> str:
    return "held" if before == after else f"{before[1][1]} to {after[1][1]}"


def _motion(before: _Played, after: _Played) -> str:
    first, second = before[0], after[0]
    motion = second.root.fifths - first.root.fifths
    if before == after:
        return "motion: none"
    if before[1][1] in ("applied", "to V") and first.quality not in AUGMENTED_SIXTHS:
        return "motion: " + ("resolved" if motion == (-5 if "diminished" in first.quality else -1) else "unresolved")
    if motion == 0:
        return "motion: " + ("seventh added" if set(first.tones) < set(second.tones) else "recoloured")
    return f"motion: up a {first.root.up_to(second.root).number}"


def _clip(number: int, limit: int) -> int:
    return max(-limit, min(limit, number))
