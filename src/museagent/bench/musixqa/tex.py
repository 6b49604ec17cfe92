"""A page as MusiXTeX source, for plain TeX."""

from collections.abc import Sequence
from itertools import pairwise

from museagent.bench.musixqa.sheet import (
    VALUES,
    Event,
    Sheet,
    beam_groups,
    printed_accidentals,
    tied_into,
)
from museagent.score import BASS, TREBLE

CLEFS = {"treble": TREBLE, "bass": BASS}
SPACINGS = (2.0, 2.5, 3.0, 3.6)  # a sixteenth's width in MusiXTeX's elastic unit
_NOTES = {2: "h", 4: "q", 8: "c", 16: "cc"}
_RESTS = {1: r"\pause", 2: r"\hpause", 4: r"\qp", 8: r"\ds", 16: r"\qs"}
_ACCIDENTALS = {-2: "dfl", -1: "fl", 0: "na", 1: "sh", 2: "dsh"}
_MIDDLE_LINE = 4  # MusiXTeX counts lines and spaces from the bottom line
_PREAMBLE = r"""\input musixtex
\pdfpagewidth=210mm \pdfpageheight=297mm \hsize=180mm \vsize=267mm \hoffset=-10.4mm \voffset=-10.4mm
\nopagenumbers \parindent=0pt \raggedbottom
\font\titlefont=cmbx12 at 17pt \font\namefont=cmr12 \font\chordfont=cmr10 at 11pt
"""


def stem_up(group: Sequence[Event], clef: str) -> bool:
    """Whether the note furthest from the middle line lies below it."""
    heights = [event.pitch.diatonic - CLEFS[clef].middle_line for event in group if event.pitch] or [0]
    return max(heights) + min(heights) < 0


def tex_source(sheet: Sheet) -> str:
    """The title and composer are made-up words, and so need no escaping."""
    clef_codes = "".join("0" if clef == "treble" else "6" for clef in reversed(sheet.clefs))
    lines = [
        _PREAMBLE,
        r"{\leftskip=0pt plus 1fil \rightskip=\leftskip \parfillskip=0pt \baselineskip=22pt \hyphenpenalty=10000",
        rf"\titlefont {sheet.title}\par}}\bigskip",
        rf"\rightline{{\namefont {sheet.composer}}}\vskip 9mm",
        r"\largemusicsize" if sheet.large else r"\normalmusicsize",
        rf"\instrumentnumber1 \setstaffs1{{{len(sheet.clefs)}}} \setclef1{{{clef_codes}}} \interstaff{{14}}",
        r"\stafftopmarg=6\Interligne \staffbotmarg=4\Interligne",
        rf"\generalsignature{{{sheet.fifths}}}",
        rf"\generalmeter{{\meterfrac{{{sheet.meter.beats}}}{{{sheet.meter.unit}}}}}",
        r"\barnumbers" if sheet.bar_numbers else r"\nobarnumbers",
        r"\startpiece",
    ]
    first, last = sheet.repeat or (0, -1)
    for number in range(1, len(sheet.bars) + 1):
        if number == first:
            lines.append(r"\zleftrepeat\addspace\afterruleskip" if number == 1 else r"\leftrepeat")
        elif number > 1:
            lines.append(r"\rightrepeat" if number == last + 1 else r"\bar")
        lines += _bar(sheet, number - 1)
    lines.append(r"\setrightrepeat\endpiece" if last == len(sheet.bars) else r"\Endpiece")
    return "%\n".join([*lines, r"\bye", ""])


def _bar(sheet: Sheet, index: int) -> list[str]:
    """One group of notes for each moment at which some staff has a note."""
    bar = sheet.bars[index]
    onsets = sorted({event.onset for staff in bar.staves for event in staff})
    accidentals = [
        printed_accidentals(events, sheet.fifths, tied_in=tied_into(sheet, index, staff))
        for staff, events in enumerate(bar.staves)
    ]
    widths = {
        onset: round(SPACINGS[sheet.spacing] * (end - onset) ** 0.35 + 1.2 * any(end in a for a in accidentals), 2)
        for onset, end in pairwise([*onsets, int(4 * sheet.meter.length)])
    }
    staves = [_staff(sheet, index, staff, widths, accidentals[staff]) for staff in range(len(bar.staves))]
    staves[0][0] = _text_above(sheet, index) + staves[0][0]
    room = [r"\addspace\afterruleskip"] if any(0 in each for each in accidentals) else []
    return room + [
        rf"\vnotes{width}\elemskip " + "|".join(staff.get(onset, "") for staff in reversed(staves)) + r"\en"
        for onset, width in widths.items()
    ]


def _text_above(sheet: Sheet, index: int) -> str:
    text = ""
    if sheet.chord_names and (chord := sheet.bars[index].chord):
        root = chord.tones[0]
        name = root[0] + {"": "", "#": r"$\sharp$", "b": r"$\flat$"}[root[1:]] + chord.symbol[len(root) :]
        text += rf"\zcharnote{{{18 if sheet.clefs[0] == 'treble' else 16}}}{{\chordfont {name}}}"
    if index == 0:
        text += rf"\zcharnote{{{24 if sheet.chord_names else 19}}}{{\smallnotesize\metron{{\qu}}{{{sheet.tempo_bpm}}}}}"
    return text


def _staff(sheet: Sheet, index: int, staff: int, widths: dict[int, float], accidentals: set[int]) -> dict[int, str]:
    """The commands at each onset. A staff's beams and ties go by its number."""
    clef, held = sheet.clefs[staff], tied_into(sheet, index, staff)
    commands = {}
    for group in beam_groups(sheet.bars[index].staves[staff], sheet):
        way = "u" if stem_up(group, clef) else "l"
        heights = [e.pitch.diatonic - CLEFS[clef].middle_line + _MIDDLE_LINE for e in group if e.pitch]
        for at, event in enumerate(group):
            value, dots = VALUES[event.length]
            if event.pitch is None:
                commands[event.onset] = _RESTS[value] + " "
                continue
            height = f"{{{heights[at]}}}"
            text = rf"\ttie{staff}" if held else ""
            if event.tie:
                text += rf"\itie{'d' if way == 'u' else 'u'}{staff}{height}"
            if event.onset in accidentals:
                text += rf"\{_ACCIDENTALS[event.pitch.alter]}{height}"
            if len(group) > 1:
                text += _beam_start(group, heights, widths, way, staff) if at == 0 else ""
                text += _beam_changes(group, at, way, staff) + rf"\qb{'p' * dots}{staff}{height}"
            else:
                text += (r"\wh" if value == 1 else rf"\{_NOTES[value]}{way}{'p' * dots}") + height
            commands[event.onset], held = text, event.tie
    return commands


def _beam_start(group: list[Event], heights: list[int], widths: dict[int, float], way: str, beam: int) -> str:
    """A beam that slopes gently with the outer notes and leaves every stem its full length."""
    sign = 1 if way == "u" else -1
    places = [sum(width for onset, width in widths.items() if onset < event.onset) for event in group]
    span = places[-1] - places[0]
    rise = max(-2, min(2, heights[-1] - heights[0]))
    if max(sign * height for height in heights) > max(sign * heights[0], sign * heights[-1]):
        rise = 0
    starts = (height - rise * (place - places[0]) / span for height, place in zip(heights, places, strict=True))
    start = sign * round(max(sign * each for each in starts))
    slanted = rf"\noteskip={span:.2f}\elemskip\Ib{way}{beam}{{{start}}}{{{start + rise}}}1"
    return slanted + rf"\noteskip={widths[group[0].onset]}\elemskip"


def _beam_changes(group: list[Event], at: int, way: str, beam: int) -> str:
    before, here, after = (0 <= each < len(group) and group[each].length == 1 for each in (at - 1, at, at + 1))
    text = ""
    if here and after and not before:
        text = rf"\nbb{way}{beam}"
    elif here and not after:
        text = rf"\roff{{\tbb{way}{beam}}}" if at == 0 else rf"\tbb{way}{beam}"
    return text + (rf"\tb{way}{beam}" if at == len(group) - 1 else "")
