"""How some notes lie to each other: the shape of a line, the kind of a semitone, an interval inside a chord."""

from itertools import combinations, pairwise

from museagent.agent.theory_tools.calculator.given_chords import chord_by_name
from museagent.agent.theory_tools.calculator.givens import Fact, Givens, Unfit, article, calculation, fact, require
from museagent.agent.theory_tools.calculator.motifs import letter_moves
from museagent.theory.chords import name_chord
from museagent.theory.tones import Tone, spell

_BY_STEP, _BY_LEAP = r"conjunct|step-?wise|by step|smooth", r"disjunct|leap|skip|jump|angular"


def _line(givens: Givens) -> list[Tone]:
    givens.has("largest", "line", "figures")
    tones = [note.tone for note in givens.every("note")]
    require(len(tones) > 2)
    return tones


@calculation("Is the line C, D, E, D conjunct?", "Is the melody C, G, E, A conjunct or disjunct?")
def motion_of_line(givens: Givens) -> Fact:
    by_step, by_leap = givens.says(_BY_STEP), givens.says(_BY_LEAP)
    require(
        (by_step or by_leap or givens.says(r"(?:kind|type|sort) of (?:melodic )?motion")) and not givens.has("count")
    )
    moves = letter_moves(tones := _line(givens))
    leaps = sum(abs(move) > 1 for move in moves)
    name = "disjunct" if 2 * leaps > len(moves) else "conjunct"
    text = f"{spell(tones)} is {'mostly ' * (0 < leaps < len(moves))}{name}: {leaps} of its {len(moves)} moves leap."
    if by_step != by_leap:
        require(not givens.asks_for("interval|note|pitch"))
        return fact(text, name == "disjunct" if by_leap else not leaps)
    return fact(text, name, "by leap" if name == "disjunct" else "stepwise")


@calculation("A melody runs C, E, G, C. What is it built from?")
def make_of_line(givens: Givens) -> Fact:
    require(
        givens.says("tune|melod|line|figure|moti[fv]|phrase|theme")
        and not givens.asks_for("chord|triad|scale|key|mode")
    )
    require(givens.says(r"built|made|based|outlin|(?:kind|type|sort) of (?:figure|pattern|line)|example of"))
    tones = _line(givens)
    if {(b.pitch_class - a.pitch_class) % 12 for a, b in pairwise(tones)} in ({1}, {11}):
        return fact(f"{spell(tones)} is part of a chromatic scale.", "chromatic scale")
    if set(letter_moves(tones)) in ({1}, {-1}):
        return fact(f"{spell(tones)} is part of a scale.", "scale", "stepwise")
    if chord := name_chord(list(dict.fromkeys(tones))):
        return fact(f"{spell(tones)} is an arpeggio of {chord}.", "arpeggio", "broken chord", chord, chord.quality)
    raise Unfit


@calculation("Is G to G sharp a chromatic semitone?")
def kind_of_semitone(givens: Givens) -> Fact:
    chromatic = givens.says(r"chromatic (?:semi|half)")
    require(chromatic or givens.says(r"diatonic (?:semi|half)"))
    givens.drop("size", 1)
    givens.drop("number", 1)
    givens.drop("kind", "chromatic")
    givens.has("semitones")
    tones = [note.tone for note in givens.every("note")]
    require(len(tones) == 2)
    pair = f"{tones[0]} to {tones[1]}"
    if (tones[1].pitch_class - tones[0].pitch_class) % 12 not in (1, 11):
        return fact(f"{pair} is no semitone.", False)
    same = tones[0].step == tones[1].step
    name = "chromatic" if same else "diatonic"
    text = f"{pair} is a {name} semitone, as the letter {'stays' if same else 'changes'}."
    return fact(text, name) if givens.says(r"(?:chromatic|diatonic)(?: \w+)? or ") else fact(text, same == chromatic)


@calculation("Which two notes of a G7 chord form a tritone?")
def interval_in_chord(givens: Givens) -> Fact:
    require(givens.says(r"(?:which|what) (?:2 |pair of )?(?:notes|pitches|tones)|where is the"))
    interval = givens.one("interval", "tritone")
    givens.drop("number", 2)
    require(givens.has("chord") or givens.says("7"))
    if (chord := chord_by_name(givens)) is None:
        raise Unfit
    pairs = [pair for pair in combinations(chord.tones, 2) if pair[0].up_to(pair[1]).semitones == interval.semitones]
    require(pairs)
    named = [f"{low} and {high}" for low, high in pairs]
    return fact(f"in {chord}, {article(pairs[0][0].up_to(pairs[0][1]))} lies between {', and '.join(named)}.", *named)
