"""How a take went: its mistakes, and what to practise."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Annotated

from museagent.agent.answer import Answer, CannotAnswer, WrongTool
from museagent.agent.phrasing import bars_label, counted, listed, ordinal, sentence
from museagent.agent.recording import Recording
from museagent.agent.scope import Scope
from museagent.agent.tool import Slot, tool
from museagent.agent.tools.slots import Position, pick
from museagent.agent.tools.takes.faults import (
    KINDS,
    Fault,
    asks_if_any,
    asks_if_well,
    names_a_fault,
    side_claimed,
    view_wanted,
)
from museagent.practice import NOTE_ERRORS, Finding, describe
from museagent.practice.pitch_checks import UNHEARD
from museagent.practice.summary import advice_text, overview
from museagent.score import Pitch

_FEW_BARS = 2


@tool(
    "Did I miss any notes in bar 8?",
    "Did I play any wrong notes?",
    "Did I make any mistakes in bar 3?",
    "Did I play bar 5 correctly?",
    "Did I get all the notes right in bars 1 to 4?",
    "Did I play all the notes in bar 2?",
    "Did I play the F sharp in bar 6 correctly?",
    "Were there any extra notes in bar 7?",
    "Were any notes left out of the left hand?",
    "Was bar 12 played without errors?",
    "Is bar 4 accurate in the recording?",
    "Are there any wrong notes in measure 9 of the performance?",
    "Does the pianist hit a wrong key in bar 2?",
    "Does the performance match the score in bar 3?",
    "Measure 8 has no missing notes.",
    "Measure 11 confirms full key accuracy.",
    "Measure 6 is played completely.",
    "Every note of measure 5 is played.",
    "All pitches in bar 10 are correct.",
    "Bar 3 contains a wrong note.",
    "What did I get wrong in bar 6?",
    "What mistakes did I make?",
    "What kind of mistake is in bar 4?",
    "Which note did I miss in bar 2?",
    "Which notes are missing in bar 14?",
    "What did I play instead of the C in bar 5?",
    "What extra note did I add?",
    "Where did I go wrong?",
    "Which bars have wrong notes?",
    "In which bar did I first miss a note?",
    "Where is the first mistake?",
    "Which bars did I play correctly?",
    "Which bar has the most mistakes?",
    "Which hand made more mistakes?",
    "How many notes did I miss?",
    "How many wrong notes are there in the recording?",
    "How many bars had errors?",
    "Was my rhythm right in bar 7?",
    "Were my hands together?",
    "Did I follow the dynamics?",
    "Did I observe the staccato in bar 2?",
    "Were my semiquavers even?",
    "Is measure 7 error-free?",
    "Was every pitch in bar 4 right?",
    "Did the player leave out any notes in measure 5?",
    "At least one note is omitted in bar 9.",
    "Measure 2 is complete in the performance.",
    "Measure 5 achieves 100% note accuracy.",
    "The performer adds notes that are not written in bar 6.",
    "All the written notes of bar 1 are heard.",
    "Measure 3 shows pitch errors.",
    "Was anything wrong in bar 8?",
    "Did I get bar 2 right?",
    "Was bar 6 okay?",
    "Did I play a B natural instead of a B flat?",
    "Which note did I play wrong in bar 3?",
    "What should the wrong note in bar 4 have been?",
    "Which of these bars was played without mistakes?",
    "In which bar is a note missing?",
    "Is the recording note-perfect?",
    "Was the left hand accurate in bars 5 to 8?",
    "Did I fumble anywhere?",
    "I heard a wrong note. Which bar was it in?",
    "Did the right hand leave anything out in bar 3?",
    "How many notes did I drop in bars 1 to 8?",
    "Tell me where I misread a note.",
)
def mistakes(
    recording: Recording,
    kind: Fault = "any",
    wanted: Annotated[
        str | None, Slot('Instead: "bars", "clean bars", "worst", "count", "hand" or "beat".', view_wanted)
    ] = None,
    position: Position = None,
    note: Annotated[
        str | None,
        Slot("Only about this note.", lambda q: next(map(str, q.values("pitch")), None), frozenset({"pitch"})),
    ] = None,
    well: Annotated[bool, Slot("", asks_if_well)] = False,
    polar: Annotated[bool, Slot("", asks_if_any)] = False,
    first_of_two: Annotated[int, Slot("", side_claimed)] = 0,
    of_faults: Annotated[bool, Slot("", names_a_fault)] = True,
    one_note: Annotated[bool, Slot("", lambda q: q.says(r"(?:first|last|final|opening|right) (?:note|chord)"))] = False,
    again: Annotated[bool, Slot("Only on the repeat.", lambda q: q.on_the_repeat)] = False,
) -> Answer:
    """Wrong, missed and extra notes, and slips of rhythm or touch, in the recording."""
    _, kinds, noun = KINDS[kind]
    if wanted == "count" and not of_faults:
        raise WrongTool("That counts the notes that were played.")
    attempts = recording.attempts()
    found = [finding for finding in recording.findings(*kinds) if finding.counts]
    if one_note and position in (1, -1) and polar:
        bar = attempts[0 if position > 0 else -1]
        onsets = [chord.onset for chord in recording.passage.score.bars[bar.bar_index].chords if chord.notes]
        beat = float(
            recording.passage.beat_of(bar.bar_index, (min if position > 0 else max)(onsets, default=Fraction(0)))
        )
        found = [
            f for f in found if (f.bar_index, f.attempt) == (bar.bar_index, bar.attempt) and abs(f.beat - beat) < 0.1
        ]
        told = _told(found, with_bars=False) or "right"
        return Answer(
            f"The {ordinal(position)} notes, in bar {bar.bar}: {told}.",
            bool(found) != well,
            recording.evidence([bar.bar_index]),
        )
    doubted = [finding for finding in recording.findings(*kinds) if finding.unsure]
    # An open question takes one for granted. In a bar that is asked about, one that is half heard is likelier than not.
    suspected = [f for f in doubted if f.unsure == UNHEARD and len(attempts) <= _FEW_BARS] if polar else doubted
    if guessing := bool(suspected) and not (found or wanted in ("count", "bar count", "clean bars")):
        found = suspected
    if again and any(bar.attempt > 1 for bar in attempts):
        found = [finding for finding in found if finding.attempt > 1]
        position = None if position == 2 else position  # that was "the second time"
    if kind == "any" and any(finding.kind in NOTE_ERRORS for finding in found) and wanted not in (None, "kind"):
        found, noun = [finding for finding in found if finding.kind in NOTE_ERRORS], KINDS["notes"][2]
    if note:
        found = _about_note(found, note)
    if recording.scope.beat:
        found = [finding for finding in found if int(finding.beat) == int(recording.scope.beat)]
    several = len({bar.bar for bar in attempts}) > 1
    text = f"I {'seem to ' * guessing}hear {counted(len(found), noun)}"
    text += f" to do with {note}" * bool(note) + f" in {recording.label}"
    text += f": {_told(found, with_bars=several)}." if found else "."
    if position and found and not polar and several:
        found = [pick(found, position, noun, recording.label)]
        text = f"The {ordinal(position)} {noun} is in {_told(found, with_bars=True)}."
    others = [f for f in recording.findings(*NOTE_ERRORS) if f.counts and f.kind not in kinds]
    text += f" Otherwise: {_told(others, with_bars=False)}." * bool(others and not several and kinds[0] in NOTE_ERRORS)
    if kind == "any" and wanted in (None, "kind") and not (note or position or recording.scope.beat):
        stops = [finding for finding in recording.findings("hesitation", "restart") if finding.counts]
        text += f" The playing stops or hesitates in {bars_label(f.bar for f in stops)}." if stops else ""
    if doubted:
        which = "this" if guessing else f"{len(doubted)} more in {bars_label(f.bar for f in doubted)}"
        text += f" I am unsure of {which} ({doubted[0].unsure})."
    evidence = recording.evidence([f.bar_index for f in found] or [bar.bar_index for bar in attempts[:8]])
    plain = Answer(
        text, bool(found) != well if polar else _names(found, kind), evidence, _other_values(found), estimate=guessing
    )
    if wanted == "comparison":
        return _comparison(recording, plain, found, claimed=first_of_two)
    return _VIEWS[wanted](recording, plain, found) if wanted in _VIEWS and (found or not polar) else plain


def _about_note(found: list[Finding], note: str) -> list[Finding]:
    """A plain letter also names its sharp or flat: "the B" in F major."""
    name = note.replace("#", "♯").replace("b", "♭")
    for pattern in (re.escape(name) + r"\d?", *[f"{name[0]}[♯♭]{name[1:] or '.'}"] * (name[1:2] not in ("♯", "♭"))):
        if named := [f for f in found if any(re.fullmatch(pattern, each or "") for each in (f.expected, f.played))]:
            return named
    return []


def _names(found: list[Finding], kind: str) -> frozenset[str]:
    return frozenset(f.played or f.expected or KINDS[f.kind if f.kind in KINDS else kind][2] for f in found)


def _kinds_of(found: list[Finding]) -> frozenset[str]:
    return frozenset(KINDS[finding.kind][2] for finding in found if finding.kind in KINDS)


def _other_values(found: list[Finding]) -> tuple[object, ...]:
    pairs = tuple(name for finding in found for name in (finding.played, finding.expected) if name)
    written = frozenset(finding.expected for finding in found if finding.expected)
    return (written or None, _kinds_of(found), pairs, frozenset(finding.bar for finding in found)) if found else ()


def _bars(recording: Recording, plain: Answer, found: list[Finding]) -> Answer:
    bars = sorted({finding.bar for finding in found})
    return replace(plain, value=bars[0] if len(bars) == 1 else frozenset(bars), also=tuple(bars[:1]))


def _clean_bars(recording: Recording, plain: Answer, found: list[Finding], *, count: bool = False) -> Answer:
    clean = frozenset(bar.bar for bar in recording.attempts()) - {finding.bar for finding in found}
    text = f"I hear none in {bars_label(clean)}." if clean else "Every bar has one."
    return Answer(text, len(clean - {0}) if count else clean, plain.evidence)


def _worst(recording: Recording, plain: Answer, found: list[Finding]) -> Answer:
    if not (bars := Counter(finding.bar for finding in found)):
        return plain
    worst = frozenset(bar for bar, count in bars.items() if count == max(bars.values()))
    evidence = recording.evidence(finding.bar_index for finding in found if finding.bar in worst)
    return Answer(f"The most, {max(bars.values())}, are in {bars_label(worst)}.", worst, evidence, by_bar=bars)


def _hand(recording: Recording, plain: Answer, found: list[Finding]) -> Answer:
    hands = Counter(finding.hand for finding in found if finding.hand).most_common()
    if not hands:
        return replace(plain, value=(), also=("neither",), sides=frozenset())
    even = len(hands) == 2 and hands[0][1] == hands[1][1]
    text = sentence(listed(f"the {hand} hand has {count}" for hand, count in hands))
    return Answer(
        f"{text} {plain.text}",
        "both hands" if even else f"{hands[0][0]} hand",
        plain.evidence,
        sides=frozenset(hand for hand, count in hands if count == hands[0][1]),
    )


def _distance(recording: Recording, plain: Answer, found: list[Finding]) -> Answer:
    if not (wrong := next((finding for finding in found if finding.played and finding.expected), None)):
        return plain
    size = Pitch.parse(wrong.played or "").midi - Pitch.parse(wrong.expected or "").midi
    ways = ("too high", "higher", "sharp") if size > 0 else ("too low", "lower", "flat")
    text = f"In bar {wrong.bar}, {wrong.played} for {wrong.expected} is {counted(abs(size), 'semitone')} {ways[0]}."
    return Answer(text, abs(size), plain.evidence, ways)


def _comparison(recording: Recording, plain: Answer, found: list[Finding], *, claimed: int) -> Answer:
    """Of two stretches, of one and the rest, or else of the kinds of mistake."""
    if len(ranges := recording.scope.bars) == 2:
        sides = [replace(recording, scope=replace(recording.scope, bars=(each,))).passage for each in ranges]
        counts = {side.label: sum(f.bar_index in side.bar_indices for f in found) for side in sides}
    elif ranges:
        every = sum(finding.counts for finding in replace(recording, scope=Scope()).findings(*NOTE_ERRORS))
        counts = {recording.label: len(found), "the rest": every - len(found)}
    else:
        counts = dict(Counter(KINDS[f.kind][2] for f in recording.findings(*NOTE_ERRORS) if f.counts))
    first, second, *_ = *counts.values(), 0, 0
    text = sentence(listed(f"{name}: {count}" for name, count in counts.items()) or "there are none")
    nth = (f"the {ordinal(1 + (second > first))}",) * (len(ranges) == 2 and first != second)
    leader = max(counts, key=counts.__getitem__) if first != second else "the same"
    return Answer(text, claimed * (first - second) > 0 if claimed and ranges else leader, plain.evidence, nth)


_VIEWS: dict[str, Callable[[Recording, Answer, list[Finding]], Answer]] = {
    "bars": _bars,
    "clean bars": _clean_bars,
    "clean count": partial(_clean_bars, count=True),
    "worst": _worst,
    "hand": _hand,
    "distance": _distance,
    "count": lambda _, plain, found: replace(plain, value=len(found), also=()),
    "bar count": lambda _, plain, found: replace(plain, value=len({finding.bar for finding in found}), also=()),
    "beat": lambda _, plain, found: replace(plain, value=found[0].beat if found else (), also=()),
    "kind": lambda _, plain, found: replace(plain, value=_kinds_of(found)),
    "written": lambda _, plain, found: replace(plain, value=plain.also[0] if found else (), also=()),
}


@tool(
    "How did I do?",
    "How well did I play?",
    "How was my performance?",
    "Grade my recording.",
    "Give me feedback on this take.",
    "What is my overall score?",
    "How accurate was my playing?",
    "What percentage of the notes did I get right?",
    "How did bar 5 go?",
    "What should I practise?",
    "Which bars should I work on most?",
    "Which bar was my worst?",
    "What are my weakest bars?",
)
def take_summary(
    recording: Recording,
    share: Annotated[
        bool, Slot("", lambda q: q.has("percent") or q.says("share|how accura\\w+|accuracy|how much") or "%" in q.text)
    ] = False,
) -> Answer:
    """How the recording went, and the bars most worth practising."""
    if recording.scope.hand:
        return _one_hand(recording, share=share)
    attempts = recording.attempts()
    numbers = {bar.bar for bar in attempts}
    advice = [item for item in recording.grading.practise if item.bar in numbers][:3]
    matched = sum(bar.matched for bar in attempts)
    written = matched + sum(bar.missing + bar.wrong for bar in attempts)
    percent = _percent(matched, written)
    text = f"In {recording.label}, {matched} of {written} notes are right ({percent}%)."
    if share:
        return Answer(text, percent, recording.evidence(bar.bar_index for bar in attempts[:8]), nearest=True)
    if recording.passage.all_bars:
        text += "".join(f" {sentence(f'{heading}: {line}')}" for heading, line in overview(recording.grading))
    text += (
        " Practise " + listed((f"bar {item.bar} ({advice_text(item)})" for item in advice), last=", then ") + "."
        if advice
        else " Nothing stands out to practise."
    )
    indices = [bar.bar_index for item in advice for bar in attempts if bar.bar == item.bar]
    evidence = recording.evidence(indices or [bar.bar_index for bar in attempts[:8]])
    return Answer(
        text, tuple(item.bar for item in advice[:1]), evidence, (percent, frozenset(item.bar for item in advice))
    )


def _one_hand(recording: Recording, *, share: bool) -> Answer:
    indices, hand = set(recording.passage.bar_indices), recording.scope.hand
    matched = sum(n.status == "matched" and n.hand == hand and n.bar_index in indices for n in recording.grading.notes)
    found = [finding for finding in recording.findings(*KINDS["any"][1]) if finding.counts and finding.hand == hand]
    if not (written := matched + sum(finding.kind in ("missing", "wrong") for finding in found)):
        raise CannotAnswer(f"I do not hear {recording.label} in the recording.")
    percent = _percent(matched, written)
    text = f"In {recording.label}, {matched} of {written} notes are right ({percent}%)."
    evidence = recording.evidence([f.bar_index for f in found] or [bar.bar_index for bar in recording.attempts()[:8]])
    if share:
        return Answer(text, percent, evidence, nearest=True)
    worst = [bar for bar, _ in Counter(finding.bar for finding in found).most_common(3)]
    text += f" I hear {counted(len(found), 'mistake')}"
    text += f": {_told(found, with_bars=True)}. Practise {bars_label(worst)}." if found else "."
    return Answer(text, tuple(worst[:1]), evidence, (percent, frozenset(worst)))


def _percent(matched: int, written: int) -> int:
    """100 is kept for all of them."""
    return min(round(100 * matched / (written or 1)), 100 - (matched < written))


def _told(findings: list[Finding], *, with_bars: bool) -> str:
    told = (f"bar {finding.bar}, " * with_bars + describe(finding) for finding in findings)
    return listed(dict.fromkeys(told), limit=8, last="; ", between="; ")
