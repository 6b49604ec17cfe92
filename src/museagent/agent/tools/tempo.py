"""Tempo marks, how long a piece takes, and how loud it is."""

from typing import Annotated, Literal

from museagent.agent.answer import Answer, CannotAnswer, WrongTool
from museagent.agent.matching import Text, terms_of
from museagent.agent.occurrences import Occurrence, as_printed, occurrences, tempo_name
from museagent.agent.passage import Passage
from museagent.agent.phrasing import bars_label, counted, length_name, listed
from museagent.agent.tool import Slot, tool
from museagent.agent.tools.slots import Position, flag, word_of
from museagent.score.repeats import unfold

LEVELS = {
    "pppp": "as soft as possible",
    "ppp": "pianississimo, extremely soft",
    "pp": "pianissimo, very soft",
    "p": "piano, soft",
    "mp": "mezzo piano, moderately soft",
    "mf": "mezzo forte, moderately loud",
    "f": "forte, loud",
    "ff": "fortissimo, very loud",
    "fff": "fortississimo, extremely loud",
    "ffff": "as loud as possible",
}
_SLOW = {"grave", "largo", "larghetto", "lento", "adagio", "adagietto"}
_MODERATE = {"andante", "andantino", "moderato", "allegretto"}
_FAST = {"allegro", "vivace", "presto", "prestissimo"}

Extreme = Annotated[
    Literal["loudest", "softest"] | None,
    Slot("An extreme.", word_of(loudest="loudest", softest="softest", highest="loudest", lowest="softest")),
]
Rate = Annotated[
    float | None,
    Slot("Beats a minute, if not as marked.", lambda q: next(iter(q.values("number")), None), frozenset({"number"})),
]


@tool(
    "What is the tempo marking?",
    "What is the initial tempo indication?",
    "What tempo is written at the start?",
    "How fast should I play it?",
    "How fast is this piece?",
    "What is the tempo in bar 20?",
    "What is the metronome marking?",
    "What is the tempo in beats per minute?",
    "What should I set my metronome to?",
    "How many beats per minute?",
    "Which Italian word gives the speed above the first bar?",
    "Is it marked Allegro?",
    "Is the tempo Andante?",
    "Is there a metronome mark?",
    "Is the tempo 120 bpm?",
    "Is the metronome mark crotchet = 96?",
    "Is it fast or slow?",
    "Does the piece have a tempo marking?",
    "Is it meant to be played quickly?",
    "Is this a slow piece?",
    "What tempo word appears above the first bar?",
    "What speed does it start at?",
    "What tempo does the composer ask for?",
    "What note value is the metronome mark given in?",
    "How many crotchets per minute?",
    "What is the last tempo marking?",
    "The tempo marking is Presto.",
    "Is the metronome mark above 100?",
    "What number is given in the metronome mark?",
    "Does the score give a metronome speed?",
    "How is the tempo described?",
    "What word gives the tempo?",
    "What is the speed marking at the top of the score?",
    "What is the opening direction for speed?",
    "Is the piece marked Adagio at the start?",
    "What tempo marking is above bar 1?",
    about=r"click|"
    r"tempo|speed|metronome|bpm|how (?:fast|quick|slow)\w*|pace|allegr\w+|andant\w+|adagio|presto|lento|"
    r"largo|moderato|vivace",
)
def tempo(
    passage: Passage,
    position: Position = None,
    metronome: Annotated[bool, flag("The metronome mark.", "metronome")] = False,
) -> Answer:
    """The tempo words and metronome mark in force, and the later ones."""
    bars = passage.score.bars
    marks = [(index, mark) for index, bar in enumerate(bars) for mark in bar.marks if mark.kind == "tempo"]
    if not marks:  # an opening word that the reader does not know for a tempo
        marks = [
            (i, m)
            for i, bar in enumerate(bars[:2])
            for m in bar.marks
            if m.kind == "words" and m.above and m.staff == 1 and m.text[:1].isupper()
        ][:1]
    if not marks:
        return Answer("I find no tempo marking in the score.", (), passage.evidence([0]))
    now = passage.bar_indices[-1 if position == -1 else 0]
    index = max((i for i, _ in marks if i <= now), default=marks[0][0])
    here = [mark for i, mark in marks if i == index]
    beside = (mark for bar in bars[index : max(index + 1, 2)] for mark in bar.marks if mark.kind == "words")
    here += [mark for mark in beside if as_printed(mark.text).lower().partition(" ")[0] in _SLOW | _MODERATE | _FAST]
    words = " ".join(dict.fromkeys(mark.text for mark in here if mark.text)).rstrip(".")
    words = as_printed(words)
    rate = next((mark.metronome for mark in here if mark.metronome), None)
    beat = rate and f"{length_name(rate.beat)} note = {rate.per_minute:g}"
    text = "The tempo marking is " + (f"“{words}”" + (f", {beat}" if beat else "") if words else f"{beat}")
    text += f", from bar {bars[index].number}." if index > 1 else "."
    text += " There is no metronome mark." * (metronome and not rate)
    later = [(i, mark) for i, mark in marks if i > index and i in passage.bar_indices]
    if later:
        text += (
            " Later: "
            + listed(dict.fromkeys(f"{tempo_name(m)} in bar {bars[i].number}" for i, m in later), limit=8)
            + "."
        )
    evidence = passage.evidence([index, *(i for i, _ in later[:8])])
    changes = [] if passage.all_bars or metronome else [o for o in occurrences(passage) if "pace" in o.tags]
    if changes and index not in passage.bar_indices:
        names = listed(dict.fromkeys(item.name for item in changes))
        evidence = passage.evidence(item.bar_index for item in changes) + evidence
        return Answer(f"In {passage.label} it is marked “{names}”. {text}", Text(names), evidence, (names, Text(words)))
    rates = (beat, rate.per_minute) if rate else ()
    if metronome or not words:
        return Answer(text, rate.per_minute if rate else (), evidence, rates)
    said = {term.value for term in terms_of(words.lower())}
    speed = "slow" if said & _SLOW else "fast" if said & _FAST else "moderate" if said & _MODERATE else None
    return Answer(text, Text(words), evidence, (words, *rates, speed))


@tool(
    "How long does the piece take to play?",
    "How many minutes does it last?",
    "What is the playing time in seconds?",
    "How long would it take at 90 beats per minute?",
    "What is the running time of the piece?",
    "How many seconds long are bars 1 to 8 at the marked tempo?",
    about=r"(?:many|in) (?:seconds|minutes)|(?:playing|running|performance) time|how long (?:\w+ ){1,5}(?:take|"
    r"last|performance)",
)
def playing_time(passage: Passage, per_minute: Rate = None) -> Answer:
    """How long the music takes at its metronome mark or a given rate; a whole piece is taken with its repeats."""
    bars = passage.score.bars
    rates: dict[int, float] = {}
    for index, bar in enumerate(bars):
        marked = [mark.metronome.quarters_per_minute for mark in bar.marks if mark.metronome]
        given = per_minute and per_minute * float(bar.meter.beat if bar.meter else 1)
        if rate := given or (marked[-1] if marked else rates.get(index - 1)):
            rates[index] = rate
    if not rates:
        raise CannotAnswer("The score has no metronome mark. Give me one, as in “how long does it take at 90 bpm?”.")
    order = unfold(passage.score) if passage.all_bars else passage.bar_indices
    seconds = round(sum(60 * float(bars[i].length) / rates.get(i, rates[min(rates)]) for i in order))
    length = f"{counted(seconds // 60, 'minute')} " * (seconds >= 60) + f"{seconds % 60} seconds"
    repeats = ", with its repeats" * (len(order) > len(bars))
    text = f"In strict time {passage.label} takes about {length}{repeats}."
    return Answer(text, seconds, passage.evidence([min(rates)]), estimate=True, nearest=True)


@tool(
    "How loud should I play bar 12?",
    "How loud is the opening?",
    "What dynamic is in force in bar 7?",
    "What dynamic level applies in bar 20?",
    "What is the loudest dynamic in the piece?",
    "What is the softest dynamic marking?",
    "What is the highest dynamic level?",
    "Where is the loudest passage?",
    "Where is it quietest?",
    "Is bar 9 loud or soft?",
    "Does it start softly?",
    "Does it end loudly?",
    "Is the loudest dynamic ff?",
    "How loud does it get?",
    "What is the loudest it gets?",
    "What volume should I start at?",
    "How loud should the ending be?",
    "What dynamic should I be playing at in bar 5?",
    "Should bar 3 be played softly?",
    "In which bar is the loudest dynamic?",
    about=r"loud\w*|soft\w*|quiet\w*|volume|dynamic(?:ally| level)?|forte|\w+issimo",
)
def loudness(
    passage: Passage,
    extreme: Extreme = None,
    position: Position = None,
    claimed: Annotated[bool, Slot("", lambda q: q.is_polar and bool(q.values("dynamic")))] = False,
) -> Answer:
    """The dynamic in force, or the loudest or softest one."""
    if (claimed and passage.all_bars and not (extreme or position)) or (len(passage.scope.bars) == 2 and not extreme):
        raise WrongTool("That asks about more than one place.")
    bars = passage.score.bars
    if extreme:
        if not (marks := [item for item in occurrences(passage) if item.name in LEVELS]):
            return Answer(
                f"No dynamic level is marked in {passage.label}.", (), passage.evidence(passage.bar_indices[:1])
            )
        name = (max if extreme == "loudest" else min)((item.name for item in marks), key=list(LEVELS).index)
        found = [item.bar_index for item in marks if item.name == name]
        numbers = frozenset(bars[index].number for index in found)
        text = f"The {extreme} marking in {passage.label} is {name} ({LEVELS[name]}), in {bars_label(numbers)}."
        return Answer(text, name, passage.evidence(found), (numbers,))
    mark = level_in_force(passage, passage.bar_indices[-1 if position == -1 else 0])
    if not mark:
        later = next((item for item in occurrences(passage) if item.name in LEVELS), None)
        if not later:
            return Answer(
                f"No dynamic level is marked up to {passage.label}.", (), passage.evidence(passage.bar_indices[:1])
            )
        mark = later
    text = f"The dynamic is {mark.name} ({LEVELS[mark.name]}), marked in bar {bars[mark.bar_index].number}."
    return Answer(text, mark.name, passage.evidence([mark.bar_index]), ("loud" if "f" in mark.name else "soft",))


def level_in_force(passage: Passage, bar_index: int) -> Occurrence | None:
    """The first level marked in this bar, or else the last one before it."""
    staves = {staff for own in passage.staves for staff in passage.score.part_of(own).staves}
    for index in range(bar_index, -1, -1):
        marks = [
            m for m in passage.score.bars[index].marks if m.kind == "dynamic" and m.text in LEVELS and m.staff in staves
        ]
        if marks:
            mark = (min if index == bar_index else max)(marks, key=lambda mark: mark.onset)
            return Occurrence(mark.text, frozenset({"dynamic"}), index, mark.onset, mark.staff)
    return None
