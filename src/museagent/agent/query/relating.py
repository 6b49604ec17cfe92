"""Testing a claim about a phrase, and holding one phrase against another."""

from dataclasses import replace
from fractions import Fraction

from museagent.agent.answer import Answer, CannotAnswer, WrongTool
from museagent.agent.context import Sheet
from museagent.agent.phrasing import a_or_an, bars_label, counted, listed, ordinal, rhythm_name, sentence
from museagent.agent.query.answering import count_of, told
from museagent.agent.query.model import Phrase, Query, Test
from museagent.agent.query.selecting import Found, chord_fits, find, pitches_in
from museagent.agent.spans import interval_answer
from museagent.agent.staves import staff_label
from museagent.score import Pitch

_LESSER = ("lower", "shorter", "fewer", "descending")


def test(sheet: Sheet, query: Query) -> Answer:
    phrase, claims = query.subject, query.claims
    if phrase.edge and phrase.noun != "sign" and not claims and phrase.noun != "chord":
        phrase, claims = replace(phrase, tests=(), noun="note"), phrase.tests
    if phrase.anchor and phrase.relation != "with" and not phrase.positions:
        phrase = replace(phrase, positions=(1,))
    if not claims and phrase.rank and not (phrase.scope.bars or phrase.scope.hand):
        raise WrongTool("Nothing is claimed.")
    if not claims and (phrase.rank or (phrase.positions and (phrase.rank_first or phrase.noun == "sign"))):
        return _is_there(sheet, phrase)
    if phrase.positions == (-1,) and not (phrase.tests or phrase.rank or phrase.anchor):
        phrase = replace(phrase, positions=(), edge=-1)
    rests = any(claim.value == "rest" or getattr(claim.value, "rest", False) for claim in claims)
    found = find(sheet, replace(phrase, noun=phrase.noun or "note"), rests=rests, testing=phrase.noun != "chord")
    if not claims:
        return _exists(sheet, found)
    if not found.groups:
        return Answer(f"I do not find {found.name}.", False, found.evidence)
    if query.every or (not phrase.is_singled_out and not phrase.tests and {c.kind for c in claims} == {"value"}):
        others = [item for item in found.items if not found.judge.passes(item, claims)]
        text = f"In {found.passage.label}, {len(found.items) - len(others)} of {len(found.items)} are so"
        text += f"; not so: {listed(dict.fromkeys(map(_with_value, others)), limit=6)}" * bool(others)
        return Answer(f"{text}.", not others, found.evidence)
    truth = any(_holds(found, group, claims) for group in found.groups)
    facts = told(found)
    if {claim.kind for claim in claims} - {"pitch"}:
        signs = dict.fromkeys(
            s.name for item in found.items for s in found.judge.signs_on(item) if "rest" not in s.tags
        )
        values = dict.fromkeys(rhythm_name(item.chord) for item in found.items if item.chord and item.notes)
        facts += f" ({listed([*values, *signs], last=', ', limit=8)})" * bool(values)
    return Answer(sentence(f"{found.name} is {facts}"), truth, found.evidence, subject=found.name)


def _with_value(item: object) -> str:
    chord, name = getattr(item, "chord", None), getattr(item, "name", "")
    return f"{name} ({rhythm_name(chord)})" if chord and chord.notes else name


def _holds(found: Found, group: list, claims: tuple[Test, ...]) -> bool:
    if found.phrase.noun == "chord" or {"size", "interval"} & {claim.kind for claim in claims}:
        return all(chord_fits(found.judge, group, claim) for claim in claims)
    return any(found.judge.passes(item, claims) for item in group)


def _exists(sheet: Sheet, found: Found) -> Answer:
    phrase, label = found.phrase, found.passage.label
    if not found.groups:
        return Answer(f"There is no {phrase.kind()} in {label}.", False, found.evidence)
    text = f"in {label} I find {counted(count_of(found), phrase.kind(), phrase.kind(plural=True))}: {told(found)}"
    text += f", in {bars_label(found.bars)}" * (len(found.passage.bar_indices) > 1)
    return Answer(sentence(text), True, found.evidence, subject=found.name)


def _is_there(sheet: Sheet, phrase: Phrase) -> Answer:
    """ "Is the first trill in bar 7?", "is the highest note in the left hand?": the place is what is claimed."""
    claimed = find(sheet, replace(phrase, rank=None, positions=())).passage
    scope = phrase.scope
    wider = (
        replace(scope, bars=(), page=None, line=None)
        if not claimed.all_bars
        else replace(scope, hand=None, staff=None, part=None)
    )
    found = find(sheet, replace(phrase, scope=wider))
    if not found.groups:
        return Answer(f"There is no {phrase.kind()} in {found.passage.label}.", False, found.evidence)
    truth = any(item.bar_index in claimed.bar_indices and item.staff in (None, *claimed.staves) for item in found.items)
    staff = found.items[0].staff
    text = f"{found.name} is in {bars_label(found.bars)}" + (f", in {staff_label(sheet.score, staff)}" if staff else "")
    return Answer(sentence(text), truth, found.evidence, subject=found.name)


def interval(sheet: Sheet, query: Query) -> Answer:
    if query.other is None:
        found = find(sheet, query.subject).required()
        if len(pitches := pitches_in(found.groups[0])) < 2:
            raise CannotAnswer(f"No two notes start together in {found.passage.label}.")
        result = interval_answer(pitches[0], pitches[-1], f"together in {found.passage.label}", found.evidence)
    else:
        other = query.other
        other = replace(other, positions=(1,)) if other.anchor and not other.positions else other
        first, second = (find(sheet, phrase, melodic=True).required() for phrase in (query.subject, other))
        result = interval_answer(
            _pitch(first), _pitch(second), _both(first, second), first.evidence + second.evidence, melodic=True
        )
    if query.ask == "semitones":
        return replace(result, value=result.also[0], also=())
    return result


def _pitch(found: Found) -> Pitch:
    if not (pitches := pitches_in(found.groups[0])):
        raise CannotAnswer(sentence(f"{found.name} has no pitch"))
    return pitches[-1]


def _both(first: Found, second: Found) -> str:
    same_place = first.passage.label == second.passage.label
    return f"{first.phrase if same_place else first.name} and {second.name}"


def compare(sheet: Sheet, query: Query) -> Answer:
    assert query.other
    measure, way = query.about
    phrases = [query.subject, query.other]
    if measure == "pitch" and not query.subject.is_singled_out:
        phrases = [replace(phrase, rank="lowest" if way == "lower" else "highest") for phrase in phrases]
    sides = [find(sheet, phrase, melodic=measure != "count" and not phrase.rank) for phrase in phrases]
    sizes, facts = zip(*(_measured(side, measure) for side in sides), strict=True)
    evidence = sides[0].evidence + sides[1].evidence
    greater, lesser = {"pitch": ("higher", "lower"), "length": ("longer", "shorter"), "count": ("more", "fewer")}[
        measure
    ]
    if way in ("same", "different") and measure == "pitch" and len({_pitch(side).name for side in sides}) == 1:
        aside = ", in different octaves" * (sizes[0] != sizes[1])
        return Answer(
            sentence(f"{listed(facts)}{aside}"),
            sizes[0] == sizes[1] if way == "same" else sizes[0] != sizes[1],
            evidence,
        )
    if way == "difference":
        return Answer(
            sentence(f"{listed(facts)}: {abs(sizes[0] - sizes[1])} apart"), abs(sizes[0] - sizes[1]), evidence
        )
    if sizes[0] == sizes[1]:
        return Answer(sentence(f"{listed(facts)}: the same"), way == "same" if query.polar else "the same", evidence)
    word = greater if sizes[0] > sizes[1] else lesser
    if way in ("same", "different"):
        return Answer(sentence(listed(facts)), way == "different", evidence)
    if way is None:
        falls = _moves_down(sides, sizes)
        motion = ("descending", "down") if falls else ("ascending", "up")
        return Answer(sentence(f"{listed(facts)}: {word}"), word, evidence, motion * (measure == "pitch"))
    if way in ("ascending", "descending"):
        return Answer(sentence(listed(facts)), _moves_down(sides, sizes) == (way == "descending"), evidence)
    winner = (sizes[1] > sizes[0]) != (way in _LESSER)
    names = _distinguished(sides[winner], sides[not winner])
    text = sentence(f"{listed(facts)}, so {names[0]} {'has' if measure == 'count' else 'is'} {way}")
    if query.polar:
        return Answer(text, not winner, evidence)
    bars = sides[winner].passage.scope.bars != sides[not winner].passage.scope.bars
    number = sides[winner].passage.score.bars[sides[winner].passage.bar_indices[0]].number
    return Answer(text, number if bars else names[0], evidence, tuple(names[1:]))


def _moves_down(sides: list[Found], sizes: tuple) -> bool:
    first, second = ((side.items[0].bar_index, side.items[0].onset) if side.items else (0, 0) for side in sides)
    return (sizes[0] > sizes[1]) == (first <= second)


def _measured(found: Found, measure: str) -> tuple[Fraction | int, str]:
    if measure == "count":
        count = count_of(found)
        return count, f"{found.passage.label} has {counted(count, found.phrase.kind(), found.phrase.kind(plural=True))}"
    if measure == "pitch":
        pitch = _pitch(found.required())
        return pitch.midi, f"{found.name} is {pitch}"
    chord = max((item.chord for item in found.required().groups[0] if item.chord), key=lambda chord: chord.duration)
    return chord.duration, f"{found.name} is {a_or_an(rhythm_name(chord))}"


def _distinguished(found: Found, other: Found) -> list[object]:
    """The ways to say which of the two this is."""
    scope, passage = found.passage.scope, found.passage
    pitch = pitches_in(found.items)[-1:]
    if scope.bars != other.passage.scope.bars:
        return [bars_label(passage.score.bars[index].number for index in passage.bar_indices), *pitch]
    if passage.selection != other.passage.selection:
        return [passage.selection.label, *pitch]
    if found.phrase.positions != other.phrase.positions and found.phrase.positions:
        return [f"the {ordinal(found.phrase.positions[0])}", *pitch]
    return [found.phrase.kind(), *pitch]
