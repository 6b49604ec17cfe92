"""The questions on one page. Every answer is read off the description from which the page was engraved."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from museagent.bench.musixqa.answers import Notation, duration_text, notes_text, pitch_text
from museagent.bench.musixqa.sheet import Sheet, SheetBar, triads
from museagent.bench.runner.dataset import Kind, Question, question_id
from museagent.bench.wordings import Split, ordinal, signature_text, wordings_of

NOTE_QUESTIONS = 4
CHORD_QUESTIONS = 4
DETERMINED = "chord_determined"


@dataclass(frozen=True, slots=True)
class _Fact:
    category: str
    task: str  # also the name of its wordings
    kind: Kind
    answer: str
    bar: int = 0
    clef: str = ""
    notation: Notation | None = None
    accepted: tuple[str, ...] = ()
    groups: tuple[str, ...] = ()


def page_questions(
    sheet: Sheet, file: str, rng: random.Random, *, split: Split, notations: Sequence[Notation]
) -> list[Question]:
    wordings = wordings_of(__package__, "wordings.toml", split)
    questions = []
    for fact in (*_text(sheet, rng), *_notes(sheet, rng, notations), *_layout(sheet), *_chords(sheet, rng)):
        wording = rng.choice(wordings[fact.task])
        text = wording.format(bar=fact.bar, nth=ordinal(fact.bar), clef=fact.clef)
        task = fact.task
        if fact.notation:
            text += " " + rng.choice(wordings[f"as_{fact.notation}"])
            task = f"notes_{fact.notation}"
        questions.append(
            Question(
                question_id(task, text, file),
                fact.category,
                task,
                text,
                fact.answer,
                fact.kind,
                files=(file,),
                source=file,
                accepted=fact.accepted,
                groups=fact.groups,
            )
        )
    return questions


def determines_chord(bar: SheetBar, fifths: int) -> bool:
    """Whether only one triad of the key holds all the bar's notes."""
    return sum(bar.tones <= set(triad.tones) for triad in triads(fifths, minor=False)) == 1


def _text(sheet: Sheet, rng: random.Random) -> Iterator[_Fact]:
    yield _Fact("ocr", "title", "words", sheet.title)
    yield _Fact("ocr", "composer", "words", sheet.composer)
    yield _Fact("ocr", "tempo", "number", f"{sheet.tempo_bpm} BPM")
    yield _Fact("ocr", "meter", "meter", str(sheet.meter))
    index = rng.randrange(len(sheet.bars))
    if sheet.chord_names and (chord := sheet.bars[index].chord):
        yield _Fact("ocr", "chord_name", "chord", chord.name, index + 1)


def _notes(sheet: Sheet, rng: random.Random, notations: Sequence[Notation]) -> Iterator[_Fact]:
    """The key is asked only where the first bar tells it from its relative. Bars with rests are not asked about."""
    tonic, relative = (triads(sheet.fifths, minor=minor)[0] for minor in (bool(sheet.minor), not sheet.minor))
    if sheet.minor is not None and not sheet.bars[0].tones <= set(relative.tones) and rng.random() < 0.5:
        yield _Fact("omr", "key", "key", tonic.name)
    else:
        yield _Fact("omr", "signature", "signature", signature_text(sheet.fifths))
    full = [n for n, bar in enumerate(sheet.bars, 1) if all(event.pitch for staff in bar.staves for event in staff)]
    for at, number in enumerate(rng.sample(full, min(len(full), 2 + NOTE_QUESTIONS))):
        staves = dict(zip(sheet.clefs, sheet.bars[number - 1].staves, strict=True))
        clef, notation = rng.choice(sheet.clefs), notations[at % len(notations)]
        events = staves[clef]
        if at == 0:
            struck = [event for k, event in enumerate(events) if not (k and events[k - 1].tie)]
            every, once = (", ".join(map(pitch_text, each)) for each in (events, struck))
            yield _Fact("omr", "pitches", "pitches", every, number, clef, accepted=(once,) * (once != every))
        elif at == 1:
            yield _Fact("omr", "durations", "durations", ", ".join(map(duration_text, events)), number, clef)
        elif len(staves) > 1 and rng.random() < 1 / 3:
            yield _Fact("omr", "notes_of_both", "notes", notes_text(staves, notation), number, "", notation)
        else:
            yield _Fact("omr", "notes", "notes", notes_text({clef: events}, notation), number, clef, notation)


def _layout(sheet: Sheet) -> Iterator[_Fact]:
    yield _Fact("layout", "clef_count", "number", str(len(sheet.clefs)))
    yield _Fact("layout", "clefs", "clefs", " and ".join(sheet.clefs))
    yield _Fact("layout", "bar_count", "number", str(len(sheet.bars)))
    if sheet.repeat:
        yield _Fact("layout", "repeat", "bar_range", "bars {} to {}".format(*sheet.repeat))


def _chords(sheet: Sheet, rng: random.Random) -> Iterator[_Fact]:
    for number, bar in rng.sample(list(enumerate(sheet.bars, 1)), min(len(sheet.bars), CHORD_QUESTIONS)):
        if bar.chord and not sheet.chord_names:
            groups = (DETERMINED,) * determines_chord(bar, sheet.fifths)
            yield _Fact("chord", "chord", "chord", bar.chord.name, number, groups=groups)
