"""The two tasks without options, on a few engraved bars: writing them as ABC, and describing them."""

import random
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from museagent.bench.musebench import fifths as f
from museagent.bench.musebench.analyses import Harmony
from museagent.bench.musebench.passages import chords_on, value_name
from museagent.bench.musebench.pieces import engraved, opening
from museagent.bench.runner.abc_distance import canonical_abc
from museagent.bench.runner.dataset import Kind, Question, question_id
from museagent.bench.wordings import Split, signature_text, wordings_of
from museagent.score import Score

EXCERPT_BARS = 5


def open_questions(
    name: str, score: Score, harmonies: Sequence[Harmony], folder: Path, rng: random.Random, *, split: Split
) -> list[Question]:
    piece = engraved(name, opening(score, bars=EXCERPT_BARS), folder)
    heard = [harmony for harmony in harmonies if harmony.bar <= piece.score.bars[-1].number] or harmonies[:1]
    answers: dict[str, tuple[Kind, str]] = {
        "image_to_abc": ("abc", canonical_abc(piece.score)),
        "analysis": ("essay", description(piece.score, heard)),
    }
    questions = []
    for task, (kind, answer) in answers.items():
        text = rng.choice(wordings_of(__package__, "image_wordings.toml", split)[kind])
        name = question_id(task, text, piece.files)
        questions.append(Question(name, "open", task, text, answer, kind, files=piece.files, source=piece.name))
    return questions


def description(score: Score, harmonies: Sequence[Harmony]) -> str:
    """A model-labelled reference: sentences written once, and filled from the truth and the published analysis."""
    first, indices = score.bars[0], range(len(score.bars))
    credit = f" from {score.title}" * bool(score.title) + f" by {score.composer}" * bool(score.composer)
    sentences = [
        f"This passage{credit} is in {harmonies[0].key}, with {signature_text(first.keys[-1].key.fifths)} in the "
        f"key signature, and in {first.meter} time.",
        f"It has {score.bars[-1].number} bars{' after a pickup' * (first.number == 0)} on {len(score.staves)} staves.",
    ]
    sentences += [f"The tempo is marked {mark.text}." for mark in first.marks if mark.kind == "tempo" and mark.text][:1]
    for name, staff in (("upper", score.staves[0]), ("lower", score.staves[-1])):
        if chords := [chord for chord in chords_on(score, indices, staff) if chord.notes and not chord.grace]:
            pitches = sorted((note.pitch for chord in chords for note in chord.notes), key=lambda pitch: pitch.midi)
            value = Counter(map(value_name, chords)).most_common(1)[0][0]
            texture = "in chords" if len(pitches) > 1.5 * len(chords) else "in single notes"
            sentences.append(
                f"The {name} staff moves mostly in {value} notes, {texture}, "
                f"and ranges from {pitches[0]} to {pitches[-1]}."
            )
    if chords_heard := list(dict.fromkeys(f"{f.tone(h.root)} {h.quality}" for h in harmonies if h.quality)):
        sentences.append(f"The harmony uses the chords {', '.join(chords_heard[:6])}.")
    goal = harmonies[-1].key
    sentences.append("It stays in its key." if goal == harmonies[0].key else f"It modulates to {goal}.")
    if dynamics := list(dict.fromkeys(m.text for bar in score.bars for m in bar.marks if m.kind == "dynamic")):
        sentences.append(f"The dynamics are {', '.join(dynamics)}.")
    return " ".join(sentences)
