"""Bars cut by the product's detector, their ABC, the ABC tokenizer, and joining bars into a piece again."""

import io
import random
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache
from pathlib import Path
from typing import Any

from PIL.Image import Image

from museagent.api.loading import load_score
from museagent.api.picture import bar_picture
from museagent.bench.musebench.open_ended import EXCERPT_BARS
from museagent.bench.musebench.pieces import engraved, opening
from museagent.bench.retrieval_staves import staff_picture
from museagent.bench.runner.abc_distance import canonical_abc
from museagent.bench.runner.dataset import write_media
from museagent.bench.search_queries import system_bars
from museagent.errors import MuseAgentError
from museagent.formats import read_score
from museagent.score import Moment, Score
from museagent.score.excerpt import excerpt
from museagent.score.lookup import clef_at, key_at
from museagent.sheet import page_image

NEXT_STAFF = ";"
SAME_OPENING = 0.8  # of the pitches in common
_KEYS = "Cb Gb Db Ab Eb Bb F C G D A E B F# C#"
_TOKEN = re.compile(r"\[[A-Z]:[^\]]*\]|\(\d+(?::\d*){0,2}|[=^_]+|[A-Ga-g][,']*|\{/|\d*/\d*|\d+|\S")
_LENGTH = re.compile(r"(\d*)(/?)(\d*)")


@dataclass(frozen=True)
class LabelledBar:
    file: Path
    clefs: list[str]
    abc: str


def tokenize(abc: str) -> list[str]:
    """A token is an inline field, a tuplet sign, an accidental, a note with its octave, a length or one other sign."""
    return _TOKEN.findall(abc)


def bar_abc(score: Score, index: int) -> str:
    """In eighths. Staves are parted by `NEXT_STAFF`, and the voices of one by ABC's `&`."""
    staves = []
    for staff in score.staves:
        own = excerpt(score, range(index, index + 1), staves=[staff])
        text = canonical_abc(replace(own, bars=(replace(own.bars[0], repeat_start=False, repeat_times=0, endings=()),)))
        head, _, body = text.partition("\nK:")
        voices = [re.sub(r"\[[VI]:[^\]]*\]|\|\]?", "", line) for line in body.splitlines()[1:]]
        tokens = tokenize("&".join(voices))
        staves.append("".join(_halved(tokens) if "L:1/16" in head else tokens))
    return NEXT_STAFF.join(staves)


def clefs_at(score: Score, index: int) -> list[str]:
    clefs = (clef_at(score, staff, Moment(index, Fraction(0))) for staff in score.staves)
    known = ("treble", "bass", "alto", "tenor")
    return [
        (clef.name if clef.name in known else "treble") + {1: "+8", -1: "-8"}.get(clef.octave, "") for clef in clefs
    ]


def combined(layout: Score, bars: Sequence[str]) -> str:
    """One piece of ABC. Only meters, keys, opening clefs and repeat signs are taken from `layout`."""
    staves = range(len(layout.staves))
    voices = [f"V:{staff + 1} clef={clef}" for staff, clef in enumerate(clefs_at(layout, 0))]
    parts = (" | ".join(map(str, part.staves)) for part in layout.parts)
    braced = " ".join(f"{{{part}}}" if "|" in part else part for part in parts)
    head = ["X:1", f"M:{_meter(layout, 0)}", "L:1/8", f"%%score {braced}", *voices, f"K:{_key(layout, 0, 0)}"]
    lines = [f"[V:{staff + 1}]" for staff in staves]
    for index, (bar, text) in enumerate(zip(layout.bars, bars, strict=True)):
        written = text.split(NEXT_STAFF) + [""] * len(staves)
        for staff in staves:
            now, before = (_signs(layout, staff, at) for at in (index, max(index - 1, 0)))
            changes = "".join(sign for sign in now if sign not in before) + f"[K:clef={clefs_at(layout, index)[staff]}]"
            opens, closes = "|:" * bar.repeat_start, ":|" if bar.repeat_times else "|"
            lines[staff] = lines[staff].removesuffix(" |" * bar.repeat_start)
            lines[staff] += f" {opens}{changes} {written[staff] or 'Z'} {closes}"
    return "\n".join([*head, *lines, ""])


def cut_page(song: Path, folder: Path, rng: random.Random) -> dict[str, Any]:
    """Engrave a page of a song, or of its piano part. It gives nothing unless the detector counts its bars right."""
    kept: dict[str, Any] = {"opening": [], "bars": [], "staves": []}
    try:
        whole = read_score(song)
        start, staves = rng.randrange(max(1, len(whole.bars) - 16)), rng.choice((None, whole.staves[-2:]))
        piece = engraved(song.stem, opening(excerpt(whole, range(start, len(whole.bars)), staves=staves)), folder)
        pages = [folder / name for name in piece.files]
        found = load_score(pages)
    except MuseAgentError:
        return kept
    if (len(found.bars), len(found.staves)) != (len(piece.score.bars), len(piece.score.staves)):
        return kept
    for index, pictures in enumerate(staff_pictures(found, pages)):
        clefs, abc = clefs_at(piece.score, index), bar_abc(piece.score, index)
        kept["bars"].append((_saved(bar_picture(found, pages, index), folder), clefs, abc))
        staves = zip(pictures, clefs, abc.split(NEXT_STAFF), strict=True)
        kept["staves"] += [(_saved(picture, folder), [clef], text) for picture, clef, text in staves if picture]
    return kept | {"opening": _pitches(opening(whole, bars=EXCERPT_BARS))}


def staff_pictures(layout: Score, pages: Sequence[Path]) -> Iterator[list[Image | None]]:
    """For each bar, a picture of each staff, or None where the staff has no note in its whole system."""
    page_of = lru_cache(maxsize=1)(page_image)
    for system in system_bars(layout):
        staves = [excerpt(layout, system, staves=[staff]) for staff in layout.staves]
        for at, index in enumerate(system):
            place = layout.bars[index].place
            page = place and page_of(pages[place.file], place.page)
            yield [page and staff_picture(staff, page, bars=slice(at, at + 1)) for staff in staves]


def same_opening(pitches: Sequence[int], tested: Score) -> bool:
    own, other = Counter(pitches), Counter(_pitches(tested))
    return (own & other).total() >= SAME_OPENING * (own | other).total()


def _saved(picture: Image, folder: Path) -> str:
    picture.save(data := io.BytesIO(), "PNG", compress_level=1)
    return write_media(folder, "cut", ".png", data.getvalue())


def _pitches(score: Score) -> list[int]:
    return [note.pitch.midi for bar in score.bars for chord in bar.chords for note in chord.notes]


def _signs(score: Score, staff: int, index: int) -> tuple[str, str]:
    return f"[M:{_meter(score, index)}]", f"[K:{_key(score, staff, index)}]"


def _meter(score: Score, index: int) -> str:
    meter = score.bars[index].meter
    return {"common": "C", "cut": "C|"}.get(meter.symbol, str(meter)) if meter else "none"


def _key(score: Score, staff: int, index: int) -> str:
    return _KEYS.split()[7 + max(-7, min(7, key_at(score, score.staves[staff], Moment(index, Fraction(0))).fifths))]


def _halved(tokens: Sequence[str]) -> Iterator[str]:
    """Lengths in sixteenths, as lengths in eighths. The notes of a chord share the length after it."""
    in_chord = False
    for token, following in zip(tokens, [*tokens[1:], ""], strict=True):
        in_chord = token == "[" or (in_chord and token != "]")
        if not _LENGTH.fullmatch(token):
            yield token
        if not in_chord and re.fullmatch(r"[A-Ga-g][,']*|[zx\]]", token):
            above, slash, below = found.groups() if (found := _LENGTH.fullmatch(following)) else ("", "", "")
            half = Fraction(int(above or 1), int(below or 1 + len(slash))) / 2
            yield {"1": "", "1/2": "/"}.get(
                str(half), str(half).removeprefix("1") if half.numerator == 1 else str(half)
            )
