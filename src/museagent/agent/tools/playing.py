"""How a take went: its mistakes, what was played, what to practise, and progress."""

import re
from collections import Counter
from typing import Annotated, Literal

from museagent.agent.answer import Answer, CannotAnswer
from museagent.agent.phrasing import bars_label, counted, listed, sentence
from museagent.agent.question import Question
from museagent.agent.recording import Recording
from museagent.agent.scope import BarRange
from museagent.agent.tool import Slot, tool
from museagent.agent.tools.slots import Position
from museagent.api.takes import compare_with_last, history
from museagent.practice import NOTE_ERRORS, Finding, compare, describe
from museagent.practice.summary import advice_text, overview
from museagent.score.repeats import unfold

# For each kind: the words that ask for it, the findings that it covers, and its name.
_KINDS: dict[str, tuple[str, tuple[str, ...], str]] = {
    "hesitation": (r"hesitat\w+|stop\w*|paus\w+|stall\w*|falter\w*", ("hesitation",), "hesitation"),
    "restart": (r"restart\w*|start\w* (?:again|over)|go back", ("restart",), "restart"),
    "together": (r"together|sync\w*|coordinat\w+", ("together",), "split chord"),
    "uneven": (r"(?:un)?even(?:ly|ness)?", ("uneven", "unsteady", "rhythm"), "uneven run"),
    "dynamics": (r"dynamics?|loud\w*|soft\w*|cresc\w*|dim\w*|forte", ("dynamics",), "dynamics slip"),
    "articulation": (r"articulat\w+|staccato|legato|slurs?", ("articulation",), "articulation slip"),
    "rhythm": (r"rhythm\w*|timing|counting|dotted", ("rhythm",), "rhythm mistake"),
    "missing": (
        r"miss(?:ed|ing)?|omi\w+|(?:left|leave) (?:\w+ ){0,3}out|skip\w*|drop\w*|forg[eo]t|\w*complete(?:ness"
        r"|ly)?(?! (?:key |pitch |note )?(?:accura|correct|right))",
        ("missing",),
        "missed note",
    ),
    "extra": (
        r"extra|add\w*|stray|insert\w*|spurious|superfluous|\w*n.t (?:written|in the score)",
        ("extra",),
        "extra note",
    ),
    "wrong": (
        r"(?:wrong|incorrect|false|bum|dud) (?:notes?|keys?|pitch\w*)|instead|cl[ua]n[kg]ers?",
        ("wrong",),
        "wrong note",
    ),
    "notes": (r"notes?|keys?|pitch\w*|accura\w+", NOTE_ERRORS, "note mistake"),
    "any": (r"", (*NOTE_ERRORS, "rhythm"), "mistake"),
}


def _kind(question: Question) -> str:
    for term in question.terms:
        if term.kind == "aside" and re.match(r"\(?(?:not|ex|ignor|without|leaving|apart|other|disreg)", term.value):
            question = Question(question.text.replace(term.text, ""))
    kind = next((kind for kind, (words, _, _) in _KINDS.items() if question.says(words)), "any")
    whole = question.says(r"(?:all|every) (?:of )?(?:the )?(?:\w+ )?notes?") and not question.has("correct")
    return "missing" if kind == "notes" and whole else kind


def _asks_if_well(question: Question) -> bool:
    """Whether "yes" would be good news, leaving any "no" or "not" aside."""
    if question.has("wrong", "missing", "extra", "hesitate", "unsteady") or question.says(
        r"leave|instead|off|out of|fumbl\w+"
    ):
        return False
    return question.is_polar


Fault = Annotated[
    Literal[
        "any",
        "notes",
        "wrong",
        "missing",
        "extra",
        "rhythm",
        "hesitation",
        "restart",
        "together",
        "uneven",
        "dynamics",
        "articulation",
    ],
    Slot("Which kind of mistake.", _kind, frozenset({"dynamic", "articulation", "value"})),
]


def _wanted(question: Question) -> str | None:
    if question.has("most") or question.says("worst"):
        return "worst"
    if question.has("count"):
        return "bar count" if question.says("many (?:bars|measures)") else "count"
    if question.has("where"):
        return "clean bars" if question.has("correct") != question.is_negated else "bars"
    return "hand" if question.says("(?:which|what) hand") else None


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
    "Where did I hesitate?",
    "Did I stop or restart anywhere?",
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
    wanted: Annotated[str | None, Slot('Instead: "bars", "clean bars", "worst", "count" or "hand".', _wanted)] = None,
    position: Position = None,
    note: Annotated[
        str | None,
        Slot("Only about this note.", lambda q: next(map(str, q.values("pitch")), None), frozenset({"pitch"})),
    ] = None,
    well: Annotated[bool, Slot("", _asks_if_well)] = False,
    polar: Annotated[bool, Slot("", lambda question: question.is_polar and not question.values("number"))] = False,
) -> Answer:
    """Wrong, missed and extra notes, and slips of rhythm or touch, in the recording."""
    _, kinds, noun = _KINDS[kind]
    attempts = recording.attempts()
    found = [finding for finding in recording.findings(*kinds) if finding.counts]
    if note:
        named = re.compile(re.escape(note.replace("#", "♯").replace("b", "♭")) + r"\d?")
        found = [f for f in found if any(named.fullmatch(name or "") for name in (f.expected, f.played))]
    if position and found and not polar:
        first = found[0 if position > 0 else -1]
        text = f"The {'first' if position > 0 else 'last'} {noun} is in {_told([first], with_bars=True)}."
        return Answer(text, first.bar, recording.evidence([first.bar_index]), (first.expected,))
    several = len({bar.bar for bar in attempts}) > 1
    text = f"I hear {counted(len(found), noun)}{f' to do with {note}' * bool(note)} in {recording.label}"
    text += f": {_told(found, with_bars=several)}." if found else "."
    others = [
        f for f in recording.findings(*NOTE_ERRORS) if f.counts and f.kind not in kinds and kinds[0] in NOTE_ERRORS
    ]
    text += f" Otherwise: {_told(others, with_bars=False)}." if others and not several else ""
    if unsure := [finding for finding in recording.findings(*kinds) if finding.unsure]:
        text += (
            f" I am unsure of {counted(len(unsure), 'more', 'more')} in {bars_label(f.bar for f in unsure)} "
            f"({unsure[0].unsure})."
        )
    evidence = recording.evidence([f.bar_index for f in found] or [bar.bar_index for bar in attempts[:8]])
    bars = Counter(finding.bar for finding in found)
    if wanted == "clean bars":
        clean = frozenset(bar.bar for bar in attempts) - bars.keys()
        return Answer(f"There is no {noun} in {bars_label(clean) if clean else 'no bar'}.", clean, evidence)
    if wanted == "hand" or (wanted == "worst" and not bars):
        hands = Counter(str(finding.hand) for finding in found)
        text = f"The right hand has {counted(hands['right'], noun)}, and the left {hands['left']}. {text}"
        return Answer(
            text,
            () if hands["right"] == hands["left"] else f"{max(('right', 'left'), key=hands.__getitem__)} hand",
            evidence,
        )
    if wanted == "worst":
        worst = frozenset(bar for bar, count in bars.items() if count == max(bars.values()))
        return Answer(
            f"The most, {max(bars.values())}, are in {bars_label(worst)}.",
            worst,
            recording.evidence(f.bar_index for f in found if f.bar in worst),
        )
    if wanted == "bar count":
        return Answer(f"{text} That makes {counted(len(bars), 'bar')}.", len(bars), evidence)
    if wanted == "count":
        return Answer(text, len(found), evidence)
    if wanted == "bars":
        return Answer(text, frozenset(bars), evidence, tuple(bars)[:1])
    if polar:
        return Answer(text, bool(found) != well, evidence)
    names = [frozenset(filter(None, side)) for side in ((f.expected for f in found), (f.played for f in found))]
    nouns = frozenset(_KINDS[finding.kind][2] for finding in found)
    return Answer(text, names[kind != "missing"] or nouns, evidence, (names[0], nouns, len(found)))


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
def take_summary(recording: Recording) -> Answer:
    """How the recording went, and the bars most worth practising."""
    attempts = recording.attempts()
    numbers = {bar.bar for bar in attempts}
    advice = [item for item in recording.grading.practise if item.bar in numbers][:3]
    matched = sum(bar.matched for bar in attempts)
    written = matched + sum(bar.missing + bar.wrong for bar in attempts)
    percent = round(100 * matched / (written or 1))
    text = f"In {recording.label}, {matched} of {written} notes are right ({percent}%)."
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


@tool(
    "Which bars did I play?",
    "Which part of the score does the recording cover?",
    "In which bar does the recording start?",
    "In which bar did I stop playing at the end?",
    "What is the last bar I played?",
    "How many bars did I play?",
    "How far did I get?",
    "Did I play the whole piece?",
    "Did I reach the end?",
    "Did I take the repeats?",
    "Did I play the repeat at bar 8?",
    "What is the last bar I reached?",
    "Does the performer observe the repeat?",
    "Did I play bar 20?",
    "Did I skip any bars?",
    "How many times did I play bar 5?",
    "At what time does bar 9 start in the recording?",
    "How many seconds into the recording is bar 12?",
    "Is this a recording of this piece?",
    "Does the audio match this score?",
)
def bars_played(
    recording: Recording,
    about: Annotated[
        Literal["repeats", "skips", "time", "count", "whole", "piece"] | None,
        Slot("What about them.", lambda question: _about(question)),
    ] = None,
    position: Position = None,
) -> Answer:
    """Which bars the recording covers, how often, and when."""
    try:
        bars = [bar for bar in recording.grading.bars if bar.attempt]
    except CannotAnswer as error:
        if about == "piece" and recording.context.written and recording.context.recordings:
            return Answer(str(error), False)
        raise
    passage = recording.passage
    if about == "repeats" and passage.scope.bars:
        return _repeat_taken(recording)
    if passage.scope.bars == (BarRange(-1, -1, True),) and about is None:  # "the last bar that I played"
        position = -1
    elif not passage.all_bars:
        if not (here := [bar for bar in bars if bar.bar_index in passage.bar_indices]):
            return Answer(
                f"I do not hear {passage.label} in the recording.",
                0 if about == "count" else about == "skips",
                passage.evidence(),
            )
        starts = [bar.start or 0.0 for bar in here if bar.bar_index == here[0].bar_index]
        text = sentence(
            f"{passage.label} is played {counted(len(starts), 'time')}, at {listed(f'{s:.1f} s' for s in starts)}"
        )
        return Answer(
            text,
            {"count": len(starts), "time": round(starts[0], 1), "skips": False}.get(about or "", True),
            passage.evidence(),
            nearest=about == "time",
        )
    played = Counter(bar.bar_index for bar in bars)
    numbers = {bar.bar for bar in bars}
    text = f"The recording covers {bars_label(numbers)}; the score ends at bar {passage.score.bars[-1].number}."
    evidence = recording.evidence([bars[0].bar_index, bars[-1].bar_index])
    if about == "repeats":
        again = [index for index, times in Counter(unfold(passage.score)).items() if times > 1 and index in played]
        taken = [index for index in again if played[index] > 1]
        told = (
            f"Of the repeated bars, {bars_label(passage.score.bars[i].number for i in taken)} are played again"
            if taken
            else "No repeat is taken"
        )
        return Answer(f"{told}. {text}", 2 * len(taken) > len(again) or len(taken) > 3, evidence)
    sounding = {bar.number for bar in passage.score.bars if len(bar.endings) != 1 or not bar.repeat_times} - {
        bar.number for bar in passage.score.bars if not any(c.notes for c in bar.chords)
    }
    skipped = frozenset(n for n in sounding - numbers if min(numbers) < n < max(numbers))
    text += f" It skips {bars_label(skipped)}." if skipped else ""
    values = {"skips": skipped, "count": len(numbers - {0}), "whole": sounding <= numbers, "piece": True}
    ends = (bars[0].bar, bars[-1].bar)
    if about == "count":
        text += f" That is {counted(len(numbers - {0}), 'bar')}."
    if about == "whole" and position:
        return Answer(text, (max(sounding) if position < 0 else min(sounding)) in numbers, evidence)
    return Answer(text, values.get(about or "", ends[position < 0] if position else ends), evidence)


@tool(
    "Was that better than my last take?",
    "Did I improve?",
    "Am I getting better?",
    "How does this compare with my previous recording?",
    "Was it worse than last time?",
    "Which take is better?",
    "Compare the two recordings.",
    "Did I make fewer mistakes than before?",
    "Which bars did I fix since my last take?",
    "Which bars do I keep getting wrong in my takes?",
)
def progress(
    recording: Recording,
    worse: Annotated[bool, Slot("", lambda question: question.says("worse|more (?:mistakes|errors)"))] = False,
) -> Answer:
    """The recording against a second attached one, or against the last stored take of the piece."""
    take = recording.take
    other = recording.graded(recording.paths[1]) if len(recording.paths) > 1 else None
    if not (found := (other, compare(other.grading, take.grading)) if other else compare_with_last(take)):
        raise CannotAnswer("This is the first take of this piece that I have, so there is nothing to compare it with.")
    last, change = found
    if change.verdict == "no bars in common":
        raise CannotAnswer("The two takes have no bars in common.")
    name = last.sources.recording.name if recording.context.may_read(last.sources.recording) else "the last take"
    text = f"{recording.paths[0].name} is {change.verdict} {'as' if 'same' in change.verdict else 'than'} {name}"
    text += f" on the bars that both play: {counted(change.errors[1], 'error')} against {change.errors[0]}."
    text += f" Fixed: {bars_label(change.fixed)}." if change.fixed else ""
    text += f" Newly wrong: {bars_label(change.new)}." if change.new else ""
    if trouble := [item.bar for item in history(take).trouble if item.still][:5]:
        text += f" Wrong again and again: {bars_label(trouble)}."
    changed = [bar.bar_index for bar in take.grading.bars if bar.bar in (*change.fixed, *change.new)]
    return Answer(text, change.verdict == ("worse" if worse else "better"), recording.evidence(changed))


def _repeat_taken(recording: Recording) -> Answer:
    """Of the repeat at the bars that were named. "After bar 8" names the barline that closes bar 8."""
    passage, named = recording.passage, recording.scope.bars[0]
    bars = passage.score.bars
    first = passage.bar_indices[0]
    if named.last == -1 < named.first and not named.counted:
        first = next((i for i, bar in enumerate(bars) if bar.number == named.first - 1), first)
    again = {index for index, times in Counter(unfold(passage.score)).items() if times > 1}
    end = next((index for index in range(first, len(bars)) if bars[index].repeat_times), None)
    if end is None or not (first in again or bars[first].endings):
        raise CannotAnswer(f"I find no repeat at bar {bars[first].number}.")
    start = max(i for i in range(end + 1) if not i or bars[i].repeat_start or bars[i - 1].repeat_times)
    section = [index for index in range(start, end + 1) if index in again]
    played = Counter(bar.bar_index for bar in recording.grading.bars if bar.attempt)
    taken = 2 * sum(played[index] > 1 for index in section) > len(section)
    text = f"The repeat of {bars_label(bars[i].number for i in range(start, end + 1))} is {'not ' * (not taken)}taken."
    return Answer(text, taken, recording.evidence([start, end]))


def _about(question: Question) -> str | None:
    cues = {
        "repeats": question.says("repeats?"),
        "skips": question.has("missing") or question.says(r"skip\w*"),
        "time": question.has("seconds") or question.says("what time|when|timestamp"),
        "count": question.has("count"),
        "piece": question.is_polar and question.says(r"match\w*|same piece|(?:recording|performance) of"),
        "whole": question.is_polar,
    }
    return next((name for name, cued in cues.items() if cued), None)


def _told(findings: list[Finding], *, with_bars: bool) -> str:
    told = (f"bar {finding.bar}, " * with_bars + describe(finding) for finding in findings)
    return listed(dict.fromkeys(told), limit=8, last="; ", between="; ")
