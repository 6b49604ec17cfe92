"""Tools for motifs, sequences and the character of a melody."""

from museagent.agent.answer import Answer
from museagent.agent.passage import Passage
from museagent.agent.phrasing import listed, rhythm_name
from museagent.agent.staves import staff_label
from museagent.agent.theory_tools.shared import analysed, bars_at, line_of, number_at, span_label
from museagent.agent.tool import tool
from museagent.agent.tools.slots import Position
from museagent.theory import melody as melodic
from museagent.theory.tones import spell


@tool(
    "What is the main motif?",
    "In which measure does the melodic motif first appear?",
    "In which measures does the melodic motive appear?",
    "Does this piece contain a melodic motif?",
    "What are the main structural features of the motif?",
    "What are the core characteristics of the motif?",
    "What is the rhythm of the motif?",
    "What ornamentation techniques are used for the motif?",
    "In which voice does the thematic melody first appear?",
    "In which part does the main theme first appear?",
    "In which instrument does the principal theme first appear?",
    "Where is the theme of the piece?",
    "Which melodic idea or figure keeps recurring?",
    "How many times does the motif occur?",
    about=r"moti[fv]\w*|theme|main (?:tune|melody)",
)
def motif(passage: Passage) -> Answer:
    """The main recurring figure of the melody: its notes, rhythm, features, voice and bars."""
    whole = passage.all_bars and passage.all_staves
    if not (motifs := analysed(passage).motifs if whole else melodic.find_motifs(line_of(passage))):
        return Answer(f"I find no recurring figure in {passage.label}.", frozenset(), passage.evidence(), estimate=True)
    notes, starts = motifs[0].notes, [statement[0].bar_index for statement in motifs[0].statements]
    staff, features = staff_label(passage.score, notes[0].chord.staff), melodic.features(notes)
    text = (
        f"The main motif seems to be {spell(timed.sounding for timed in notes)}, first heard in {staff} in "
        f"{span_label(passage, notes[0].bar_index, notes[-1].bar_index)}. It has {listed(features)}"
        f"{', and no ornaments' * ('ornaments' not in features)}; "
        f"its contour is {melodic.contour(notes)}, and its rhythm is "
        f"{', '.join(rhythm_name(timed.chord).removesuffix(' note') for timed in notes)}. "
        f"It comes {len(starts)} times, starting in {bars_at(passage, starts)}."
    )
    numbers = [number_at(passage, index) for index in starts]
    also = (numbers[0], staff, frozenset(features), tuple(timed.sounding for timed in notes))
    return Answer(text, frozenset(numbers), passage.evidence(starts, notes[0].chord.staff), also, estimate=True)


@tool(
    "Is there a sequence in the melody?",
    "Where are the melodic sequences?",
    "Is a figure repeated at a different pitch in bars 5-8?",
    "Find a rising or falling sequence.",
    about=r"sequences?(?! of)|sequential\w*",
)
def sequences(passage: Passage) -> Answer:
    """Melodic sequences: figures repeated at once at another pitch."""
    found = melodic.find_sequences(line_of(passage))
    spans = [(each.notes[0].bar_index, each.statements[-1][-1].bar_index) for each in found]
    places = listed((span_label(passage, *span) for span in spans), limit=12)
    text = f"The melody seems to move in sequence in {places}." if found else f"I find no sequence in {passage.label}."
    numbers = frozenset(number_at(passage, first) for first, _ in spans)
    return Answer(text, numbers, passage.evidence([first for first, _ in spans] or None), estimate=True)


@tool(
    "In which register is the melody in measures 1-2?",
    "In measure 5, in which register is the melody played?",
    "In which register is the melody in measure 4?",
    "In which register is the opening melody?",
    "Is the melody in a high, middle or low register?",
    "Is the melody conjunct or disjunct?",
    "Does the melody move mostly by step or by leap?",
    "Describe the melody.",
    "What are the characteristics of the melody?",
    about=r"conjunct|disjunct|stepwise|by step|register",
)
def melody_character(passage: Passage, position: Position = None) -> Answer:
    """The melody's register, contour and motion."""
    line = line_of(passage)
    line = line if not position else line[:12] if position > 0 else line[-12:]
    register, shares = f"{melodic.register(line)} register", melodic.motion_shares(line)
    low, high = (extreme(line, key=lambda timed: timed.sounding.midi).sounding for extreme in (min, max))
    text = f"The melody lies in the {register}, from {low} to {high}"
    text += (
        f"; its contour is {melodic.contour(line)}, "
        f"with {listed(f'{share:.0%} {kind}' for kind, share in shares.items())}" * bool(shares)
    )
    motion = (
        ("conjunct", "stepwise")
        if shares.get("stepwise motion", 0) >= shares.get("leaps", 0)
        else ("disjunct", "leaps")
    )
    cited = passage.evidence(timed.bar_index for timed in line)
    return Answer(f"{text}.", register, cited, also=(*motion, melodic.contour(line)), estimate=True)
