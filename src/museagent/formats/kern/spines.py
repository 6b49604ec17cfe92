"""The columns of a Humdrum file, and the parts and staves that they stand for."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import groupby

from museagent.formats.draft import ZERO, Draft
from museagent.formats.limits import MAX_VOICES, at_most
from museagent.formats.problems import FormatError

_KEYBOARDS = {"piano": "Piano", "forte": "Fortepiano", "cemba": "Harpsichord", "organ": "Organ", "clavi": "Clavichord"}


@dataclass(slots=True)
class Spine:
    """One column. Splitting a spine gives a staff another voice."""

    kind: str
    track: int  # the column that it began as
    staff: int = 0
    part: int = 0
    voice: int = 1
    end: Fraction = ZERO  # of its last note, within the bar
    beams: int = 0
    cue: bool = False
    percussion: bool = False
    texts: list[tuple[str, bool]] = field(default_factory=list)  # words for its next token, and whether above


@dataclass(slots=True)
class _Header:
    """What the lines above the first note say of a kern spine."""

    spine: Spine
    staff: str = ""
    part: str = ""
    instrument: str = ""
    name: str = ""
    clef: str = ""
    sung: bool = False
    transposition: tuple[int, int] = (0, 0)


def open_spines(rows: Sequence[list[str]], draft: Draft) -> list[Spine]:
    """Read the `**` row and the interpretations below it, and add the parts that they describe."""
    at_most(MAX_VOICES, len(rows[0]), "spines")
    spines = [Spine(kind, track) for track, kind in enumerate(rows[0])]
    headers = [_header(spine, rows) for spine in reversed(spines) if spine.kind == "**kern"]
    if not headers:
        raise FormatError("it has no **kern spine")
    if all(header.staff for header in headers):
        headers.sort(key=lambda header: int(header.staff))
    staves = [list(group) for _, group in groupby(headers, key=lambda h: h.staff or -h.spine.track - 1)]
    for group in _parts(staves):
        top = group[0][0]
        part = draft.add_part(
            len(group), next((s[0].name for s in group if s[0].name), _KEYBOARDS.get(top.instrument, ""))
        )
        draft.parts[-1] = replace(part, transposition=top.transposition)
        for position, (staff, sharing) in enumerate(zip(part.staves, group, strict=True)):
            for layer, header in enumerate(sharing, 1):
                spine = header.spine
                spine.staff, spine.part, spine.voice = staff, len(draft.parts) - 1, 4 * position + layer
    owner = headers[-1].spine
    for spine in spines:
        owner = spine if spine.kind == "**kern" else owner
        spine.staff, spine.part = owner.staff, owner.part
    return spines


def _header(spine: Spine, rows: Sequence[list[str]]) -> _Header:
    header = _Header(spine, sung=rows[0][spine.track + 1 : spine.track + 2] in (["**text"], ["**silbe"]))
    for row in rows[1:]:
        token = row[spine.track] if len(row) == len(rows[0]) else ""
        if found := re.match(r"\*staff(\d{1,3})", token):
            header.staff = found[1]
        elif token.startswith("*part"):
            header.part = token
        elif token.startswith('*I"'):
            header.name = token[3:]
        elif token.startswith("*clef"):
            header.clef = header.clef or token[5:6]
        elif found := re.fullmatch(r"\*ITrd(-?\d\d?)c(-?\d\d?)", token):
            header.transposition = (-int(found[1]), -int(found[2]))
        elif found := re.fullmatch(r"\*I([a-z]\w*)", token):
            header.instrument = found[1]
    return header


def _parts(staves: list[list[_Header]]) -> list[list[list[_Header]]]:
    """Neighbouring staves join if they say so or name one keyboard; so do two staves that say nothing else."""
    tops = [staff[0] for staff in staves]
    plain = not any(top.part or top.sung or top.instrument or any(top.transposition) for top in tops)
    if len(tops) == 2 and plain and len({top.name for top in tops} - {""}) < 2 and tops[0].clef != "C":
        return [staves]

    def key(staff: list[_Header]) -> str | int:
        top = staff[0]
        return top.part or (top.instrument if top.instrument in _KEYBOARDS else top.spine.track)

    return [list(group) for _, group in groupby(staves, key=key)]


def rearranged(spines: list[Spine], row: list[str]) -> list[Spine]:
    """The spines after a row that may split, join, exchange, add or end some."""
    swapped = [index for index, token in enumerate(row) if token == "*x"]
    spines = list(spines)
    for first, second in zip(swapped[::2], swapped[1::2], strict=False):
        spines[first], spines[second] = spines[second], spines[first]
    after: list[Spine] = []
    for index, (spine, token) in enumerate(zip(spines, row, strict=True)):
        if token == "*v" and index and row[index - 1] == "*v":
            after[-1].end = max(after[-1].end, spine.end)
            after[-1].voice = min(after[-1].voice, spine.voice)
        elif token != "*-":
            after.append(spine)
        if token == "*^":
            used = {other.voice for other in spines + after if (other.part, other.kind) == (spine.part, spine.kind)}
            voice = next(voice for voice in range(spine.voice, spine.voice + MAX_VOICES * 2) if voice not in used)
            after.append(replace(spine, voice=voice, beams=0, texts=[]))
        elif token == "*+":
            after.append(Spine("", spine.track, spine.staff, spine.part, spine.voice + 1))
        at_most(MAX_VOICES, len(after), "spines")
    return after
