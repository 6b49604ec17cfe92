"""Saying what was asked of one phrase."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction

from museagent.agent.answer import Answer, CannotAnswer
from museagent.agent.context import Sheet
from museagent.agent.matching import Text
from museagent.agent.occurrences import Occurrence, sung_words
from museagent.agent.passage import lines_of, pages_of
from museagent.agent.phrasing import a_or_an, bars_label, counted, listed, rhythm_name, sentence
from museagent.agent.query.model import Query
from museagent.agent.query.selecting import Found, Group, find, pitches_in
from museagent.agent.staves import sides_of, staff_label
from museagent.agent.things import MARKINGS, noun_of
from museagent.score import Chord
from museagent.score.notes import dotted
from museagent.theory.clefs import ledger_lines, position_name
from museagent.theory.values import mixed_number


def answer(sheet: Sheet, query: Query) -> Answer:
    phrase = query.subject
    by_bar = query.ask in ("bars", "bar count", "count") and bool(phrase.tests) and not phrase.positions
    if phrase.anchor and phrase.relation != "with" and not phrase.positions and query.ask not in ("count", "bar count"):
        phrase = replace(phrase, positions=() if phrase.rank else (1,))
    absent = query.ask in ("bars", "bar count") and any(test.negated for test in phrase.tests)
    if absent:
        phrase = replace(phrase, tests=tuple(replace(test, negated=False) for test in phrase.tests))
    if query.ask == "syllable" and not phrase.scope.part and sung_words(sheet.score):
        phrase = replace(phrase, scope=replace(phrase.scope, part="voice"))
    found = find(sheet, phrase, rests=phrase.noun is None and not phrase.rank and query.ask != "beat", each_bar=by_bar)
    result = _lacking(found, query) if absent else _ANSWERS[query.ask](found, query)
    if query.ask == "bars" and phrase.positions and phrase.tests and not phrase.anchor:
        result = replace(
            result, near=tuple(find(sheet, replace(phrase, positions=())).bars[:: -1 if phrase.positions[0] < 0 else 1])
        )
    return replace(result, subject=found.name if phrase.is_singled_out or phrase.tests else None)


def told(found: Found) -> str:
    """The things that were found, by name: "C4 and [E4 G4]"."""
    return listed(dict.fromkeys(_group_name(found, group) for group in found.groups), limit=12)


def _group_name(found: Found, group: Group) -> str:
    if found.phrase.noun == "move":
        return " to ".join(item.name for item in group)
    if not (pitches := pitches_in(group)):
        return a_or_an(group[0].name) if "rest" in group[0].tags else group[0].name
    name = str(pitches[0]) if len(pitches) == 1 else f"[{' '.join(map(str, pitches))}]"
    return name + " (a grace note)" * all(item.chord and item.chord.grace for item in group)


def _chords(found: Found) -> list[Chord]:
    """One for each moment: the top one, where several start together."""
    tops = (max(group, key=lambda item: max((n.pitch.midi for n in item.notes), default=0)) for group in found.groups)
    return [item.chord for item in tops if item.chord]


def _where(found: Found) -> str:
    several = len({found.passage.score.bars[index].number for index in found.passage.bar_indices}) > 1
    return f", in {bars_label(found.bars)}" * bool(several or found.phrase.anchor)


def _nothing(found: Found, value: object = ()) -> Answer:
    return Answer(f"There is no {found.phrase.kind()} in {found.passage.label}.", value, found.evidence)


def _subject(found: Found) -> str:
    """As in "the highest note in bar 3 is", "the staccato notes in bar 3 are"."""
    if found.phrase.is_singled_out or len(found.groups) == 1:
        return f"{found.name} {'are' if len(found.phrase.positions) > 1 else 'is'}"
    return f"the {found.phrase.kind(plural=True)} in {found.passage.label} are"


def _name(found: Found, query: Query) -> Answer:
    if not found.groups:
        return _nothing(found)
    pitches = tuple(pitch for group in found.groups for pitch in pitches_in(group))
    values = tuple(dict.fromkeys(map(rhythm_name, _chords(found))))
    if found.phrase.rank in ("longest", "shortest") or not pitches:
        return _value(found, query)
    text = sentence(f"{_subject(found)} {told(found)}{_where(found)}")
    tops = tuple(pitches_in(group)[-1] for group in found.groups if pitches_in(group))
    hands = frozenset(staff_label(found.passage.score, item.staff) for item in found.items if item.staff)
    unique = frozenset(pitches)
    value = pitches[0] if len(unique) == 1 else pitches if len(found.phrase.positions) > 1 else unique
    return Answer(text, value, found.evidence, (pitches, tops, values, hands))


def _value(found: Found, query: Query) -> Answer:
    if not (chords := _chords(found)):
        return _nothing(found)
    names = tuple("grace note" if chord.grace else rhythm_name(chord) for chord in chords)
    if len(found.phrase.positions) < 2:
        names = tuple(dict.fromkeys(names))
    meter = found.passage.score.bars[found.groups[0][0].bar_index].meter
    unit = dotted(*query.about[:2]) if query.ask == "beats" and query.about else meter.beat if meter else 1
    summed = query.ask == "beats" and (len(found.phrase.positions) > 1 or "rest" in found.phrase.values("trait"))
    length = sum((chord.duration for chord in chords[: None if summed else 1]), Fraction(0))
    tied = _tied_length(found) if not summed else 0
    beats = length / unit
    text = f"{_subject(found)} {listed(map(a_or_an, names))}"
    if beats and (len(names) == 1 or query.ask == "beats"):
        text += f", of {mixed_number(beats)} beat{'s' * (beats > 1)}" + " in all" * (summed and len(chords) > 1)
        text += f", tied on to make {mixed_number(beats + Fraction(tied) / unit)}" * bool(tied)
    pitches = pitches_in(found.items)
    text += f" ({listed(pitches)})" * (0 < len(pitches) <= 6) + _where(found)
    if query.ask == "beats":
        return Answer(
            sentence(text), float(beats + tied / unit * query.every), found.evidence, (float(beats + tied / unit),)
        )
    return Answer(sentence(text), names, found.evidence, (float(beats), frozenset(pitches) or None))


def _tied_length(found: Found) -> Fraction:
    """How much longer the first thing that was found is held by ties."""
    item = max(found.groups[0], key=lambda item: item.note.pitch.midi if item.note else 0)
    note, length = item.note, Fraction(0)
    for index in range(item.bar_index, len(found.passage.score.bars)):
        for chord in sorted(found.passage.score.bars[index].chords, key=lambda chord: chord.onset):
            if not (note and note.tie):
                return length
            held = [n for n in chord.notes if n.tied and n.pitch == note.pitch and n.staff == note.staff]
            if held and (index, chord.onset) > (item.bar_index, item.onset):
                note, length = held[0], length + chord.duration
    return length


def count_of(found: Found, about: object = None) -> int:
    if found.phrase.noun in ("chord", "move") and about != "notes":
        return len(found.groups)
    if found.phrase.noun == "chord":
        return len(pitches_in(found.groups[0])) if found.groups else 0
    return sum("continued" not in item.tags for item in found.items)


def _count(found: Found, query: Query) -> Answer:
    phrase, label = found.phrase, found.passage.label
    if query.about in ("pitches", "letters", "values"):
        names = dict.fromkeys(_distinct_name(item, query.about) for item in found.items)
        text = f"I count {len(names)} different ones in {label}: {listed(names) or 'none'}."
        letters = {note.pitch.name for item in found.items for note in item.notes}
        return Answer(text, len(names), found.evidence, (len(letters),) * (query.about == "pitches" and bool(letters)))
    total = count_of(found, query.about)
    if (phrase.noun == "chord" and query.about == "notes") or phrase.positions or (phrase.edge and not phrase.tests):
        total = len(pitches_in(found.required().groups[0]))
        text = f"{found.name} has {counted(total, 'note')}: {listed(pitches_in(found.groups[0]))}"
        return Answer(sentence(text), total, found.evidence)
    if phrase.rank:
        text = f"{found.required().name}, {told(found)}, comes {counted(len(found.groups), 'time')}{_where(found)}"
        return Answer(sentence(text), len(found.groups), found.evidence)
    if phrase.values("value") and query.about != "notes":  # a chord of crotchets is one crotchet
        total, heads = len({item.chord.id for item in found.items if item.chord}), len(found.items)
        text = f"I count {counted(total, phrase.kind(), phrase.kind(plural=True))} in {label}"
        return Answer(f"{text}{f', with {heads} noteheads' * (heads != total)}.", total, found.evidence, (heads,))
    text = f"I count {counted(total, phrase.kind(), phrase.kind(plural=True))}"
    text += f" {phrase.relation} {phrase.anchor}" * bool(phrase.anchor) + f" in {label}"
    held = sum(bool(item.note and item.note.tied) for item in found.items if "note" in item.tags)
    stems = len({item.chord.id for item in found.items if item.chord})
    if phrase.noun not in ("note", None):
        return Answer(f"{text}.", total, found.evidence, (len(found.items), len(found.groups)))
    text += f", of which {held} tied over and not struck" * bool(held)
    text += f", on {counted(stems, 'stem')}" * (stems != total)
    return Answer(f"{text}.", total, found.evidence, tuple(dict.fromkeys((total - held, stems, len(found.groups)))))


def _distinct_name(item: Occurrence, about: str) -> str:
    if about == "values" and item.chord:
        return rhythm_name(item.chord)
    return item.note.pitch.name if about == "letters" and item.note and "note" in item.tags else item.name


def _bars(found: Found, query: Query) -> Answer:
    if query.about:
        return _fullest_bar(found, query.about)
    if not found.groups:
        return _nothing(found, 0 if query.ask == "bar count" else ())
    phrase, numbers, first = found.phrase, found.bars, found.groups[0][-1]
    if phrase.noun == "sign" and phrase.edge == -1 and first.last_bar_index is not None:
        number = found.passage.score.bars[first.last_bar_index].number
        return Answer(
            sentence(f"{found.name} ends in bar {number}"), number, found.passage.evidence([first.last_bar_index])
        )
    if query.ask == "bar count":
        text = f"{phrase.kind(plural=True)} come in {counted(len(numbers), 'bar')} of {found.passage.label}"
        return Answer(sentence(f"{text}: {bars_label(numbers)}"), len(numbers), found.evidence)
    named = f", {told(found)}," * (not phrase.values("pitch") and phrase.is_singled_out and phrase.noun != "sign")
    text = f"{_subject(found)} in {bars_label(numbers)}".replace(" is in ", f"{named} is in ")
    beat = _beats(found)[0]
    if len(found.groups) == 1 and first.chord and first.staff:
        text += f", on beat {beat:.3g}"
        text += f" in {staff_label(found.passage.score, first.staff)}" * (len(found.passage.staves) > 1)
    value = numbers[0] if len(numbers) == 1 else frozenset(numbers)
    return Answer(sentence(text), value, found.evidence, (numbers[0], f"beat {beat:g}")[len(numbers) == 1 :])


def _lacking(found: Found, query: Query) -> Answer:
    passage = found.passage
    indices = [index for index in passage.bar_indices if passage.score.bars[index].number not in found.bars]
    numbers = sorted({passage.score.bars[index].number for index in indices})
    text = f"There is no {found.phrase.kind()} in {bars_label(numbers)}." if numbers else "Every bar has one."
    value = len(numbers) if query.ask == "bar count" else frozenset(numbers)
    return Answer(text, value, passage.evidence(indices), tuple(numbers[:1]))


def _fullest_bar(found: Found, end: str) -> Answer:
    bars = found.passage.score.bars
    counts = Counter(dict.fromkeys((bars[index].number for index in found.passage.bar_indices), 0))
    items = [group[0] for group in found.groups] if found.phrase.noun in ("chord", "move") else found.items
    counts.update(bars[item.bar_index].number for item in items)
    best = (max if end == "most" else min)(counts.values())
    numbers = frozenset(number for number, count in counts.items() if count == best)
    amount = counted(best, found.phrase.kind(), found.phrase.kind(plural=True))
    evidence = found.passage.evidence(i for i in found.passage.bar_indices if bars[i].number in numbers)
    return Answer(f"The {end} in {found.passage.label} is {amount}, in {bars_label(numbers)}.", numbers, evidence)


def _beats(found: Found) -> list[float]:
    return list(dict.fromkeys(float(found.passage.beat_of(g[-1].bar_index, g[-1].onset)) for g in found.groups))


def _beat(found: Found, query: Query) -> Answer:
    if not found.groups:
        return _nothing(found)
    beats = _beats(found)
    text = f"{_subject(found)} on beat{'s' * (len(beats) > 1)} {listed(f'{beat:.3g}' for beat in beats)}{_where(found)}"
    return Answer(sentence(text), beats[0] if len(beats) == 1 else frozenset(beats), found.evidence, (int(beats[0]),))


def _staff(found: Found, query: Query) -> Answer:
    score, phrase = found.passage.score, found.phrase
    counts = {staff: sum(item.staff == staff for item in found.items) for staff in found.passage.staves}
    best = (min if query.about == "fewest" else max)(counts.values())
    winners = [staff for staff, count in counts.items() if (count == best if query.about else count)]
    labels = [staff_label(score, staff) for staff in winners]
    if query.about:
        amounts = (counted(count, phrase.kind(), phrase.kind(plural=True)) for count in counts.values())
        text = f"in {found.passage.label}, " + listed(
            f"{staff_label(score, staff)} has {amount}" for staff, amount in zip(counts, amounts, strict=True)
        )
        text += f": {labels[0]} has the {query.about}" * (len(winners) == 1)
    elif winners:
        text = f"{_subject(found)} in {listed(labels)}{_where(found)}"
    else:
        return replace(_nothing(found), sides=frozenset())
    sides = sides_of(score, winners)
    if len(winners) == len(counts) == 2:
        return Answer(
            sentence(text + ": both" * (not query.about)), "both hands", found.evidence, ("the same",), sides=sides
        )
    numbers = frozenset(f"staff {staff}" for staff in winners)
    return Answer(sentence(text), frozenset(labels), found.evidence, (numbers,), sides=sides)


def _page(found: Found, query: Query) -> Answer:
    index = found.required().groups[0][0].bar_index
    score = found.passage.score
    if not any(bar.starts or bar.place for bar in score.bars):
        raise CannotAnswer("This file does not say where its lines and pages break.")
    page, bars = next((n, bars) for n, bars in enumerate(pages_of(found.passage.sheet), 1) if index in bars)
    line = next(n for n, line in enumerate(lines_of(score, bars), 1) if index in line)
    text = f"{found.name} is on page {page}, line {line}, in bar {score.bars[index].number}"
    return Answer(sentence(text), page if query.ask == "page" else line, found.evidence)


def _sign(found: Found, query: Query) -> Answer:
    tags = {*MARKINGS, "fingering", "tie", "accidental", "tuplet"} if query.about == "marking" else {query.about}
    signs = [sign for item in found.required().items for sign in found.judge.signs_on(item) if sign.tags & tags]
    names = list(dict.fromkeys(sign.name for sign in signs))
    what = noun_of(query.about or "marking")
    text = f"{found.name}, {told(found)}, " + (f"has: {listed(names)}" if names else f"has no {what}")
    fingers = [int(name[-1]) for name in names if name.startswith("finger ") and name[-1].isdigit()]
    value = fingers[0] if query.about == "fingering" and fingers else frozenset(names)
    return Answer(sentence(text), value, found.evidence, tuple(frozenset([name]) for name in names))


def _look(found: Found, query: Query) -> Answer:
    """How the top note is printed, or what is sung to it."""
    if not (notes := [item for item in found.required().groups[0] if item.notes]):
        return _nothing(found)
    item = max(notes, key=lambda item: item.notes[0].pitch.midi)
    note, chord = item.notes[0], item.chord
    assert chord
    position = found.judge.position(item, note)
    value: object
    if query.ask == "stem":
        if not chord.stem and chord.value and chord.value < 4:
            raise CannotAnswer("This file does not say which way its stems point.")
        value, text = chord.stem or (), f"has its stem {chord.stem}" if chord.stem else "has no stem"
        return Answer(sentence(f"{found.name}, {note.pitch}, {text}"), Text(chord.stem or "none"), found.evidence)
    if query.ask == "midi":
        value, text = note.pitch.midi, f"is MIDI note {note.pitch.midi}"
    elif query.ask == "syllable":
        if not (sung := found.judge.sung_on(item)):
            return Answer(sentence(f"{found.name}, {note.pitch}, has no syllable"), (), found.evidence)
        syllable, word = sung
        text = f"{found.name}, {note.pitch}, is sung to “{syllable}”" + f", of “{word}”" * (word != syllable)
        return Answer(sentence(text), Text(word), found.evidence, (Text(syllable),))
    elif query.ask == "ledger lines":
        value, text = ledger_lines(position), f"has {counted(ledger_lines(position), 'ledger line')}"
    else:
        value, text = (
            Text(position_name(position)),
            f"is {'in' if position % 2 else 'on'} the {position_name(position)}",
        )
    return Answer(sentence(f"{found.name}, {note.pitch}, {text}"), value, found.evidence)


_ANSWERS: dict[str, Callable[[Found, Query], Answer]] = {
    "name": _name,
    "count": _count,
    "beat": _beat,
    "staff": _staff,
    "sign": _sign,
    **dict.fromkeys(("value", "beats"), _value),
    **dict.fromkeys(("bars", "bar count"), _bars),
    **dict.fromkeys(("page", "line"), _page),
    **dict.fromkeys(("stem", "position", "ledger lines", "syllable", "midi"), _look),
}
