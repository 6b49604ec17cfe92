"""The four audio tasks: statements about one bar of a clip, half of them true."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from museagent.bench.musebench.clips import Clip, ClipBar, make_clip, stretches
from museagent.bench.musebench.facts import grouped, interleaved
from museagent.bench.musebench.takes import SAMPLE_RATE, Recording, Take, matched_take
from museagent.bench.runner.dataset import LETTERS, Question, question_id
from museagent.bench.wordings import Split, wordings_of

TASKS = ("key_accuracy", "completeness", "tempo_stability", "speed")
MAX_USES = 3  # of one stretch of a recording
CHOICES = ("True", "False")
# Ratios up to the first are within bounds, and those from the second clearly beyond. Bars between are not asked about.
PACE = (1.1, 1.3)
UNEVENNESS = (1.12, 1.6)


@dataclass(frozen=True, slots=True)
class Statement:
    task: str
    quality: str  # names its wordings
    holds: bool
    bar: int
    clip: Clip
    recording: Recording


def audio_statements(
    recordings: Sequence[Recording], folder: Path, rng: random.Random, *, clips: int
) -> list[Statement]:
    """From so many clips, drawn from all pieces alike. A stretch is used again, with new faults, if there are few."""
    pieces = grouped(rng.sample(recordings, len(recordings)), lambda recording: recording.piece)
    found = []
    for recording in interleaved(pieces)[:clips]:
        take = matched_take(recording)
        sound = _sound(take)
        runs = list(stretches(take, len(sound) / SAMPLE_RATE))
        runs = [run for run in runs if any(bar.faultless for bar in run)] or runs
        found.append([(take, run, sound) for run in rng.sample(runs, len(runs))])
    statements = []
    for take, run, sound in (interleaved(found) * MAX_USES)[:clips]:
        clip = make_clip(take, run, sound, folder, rng)
        statements += [
            Statement(*label, bar.number, clip, take.recording) for bar in clip.bars for label in _labels(bar)
        ]
    return statements


def audio_questions(
    task: str, statements: Sequence[Statement], rng: random.Random, *, count: int, split: Split
) -> list[Question]:
    """Questions come in pairs with one wording, true of one bar and false of another, so wording tells nothing."""
    own = [statement for statement in rng.sample(statements, len(statements)) if statement.task == task]
    by_quality = []
    for group in grouped(own, lambda statement: statement.quality):
        wordings = wordings_of(__package__, "audio_wordings.toml", split)[group[0].quality]
        forms = [(text, sense == "affirm") for sense, texts in wordings.items() for text in texts]
        rng.shuffle(forms)
        holding, failing = ([each for each in group if each.holds == holds] for holds in (True, False))
        fewer = min(len(holding), len(failing))
        by_quality.append(
            [
                [
                    _question(side[at % len(side)], *forms[(at % fewer + at // fewer) % len(forms)])
                    for side in (holding, failing)
                ]
                for at in range(2 * fewer)
            ]
        )
    questions: dict[str, Question] = {}
    for pair in interleaved(by_quality):
        if not any(question.id in questions for question in pair):
            questions |= {question.id: question for question in pair}
    return list(questions.values())[:count]


def _question(statement: Statement, wording: str, affirms: bool) -> Question:
    text, files = wording.format(bar=statement.bar), statement.clip.files
    return Question(
        question_id(statement.task, text, files),
        "audio",
        statement.task,
        text,
        LETTERS[statement.holds != affirms],
        choices=CHOICES,
        files=files,
        source=statement.recording.piece,
        groups=("audio_real_recordings",) * statement.recording.real,
    )


def _labels(bar: ClipBar) -> Iterator[tuple[str, str, bool]]:
    if bar.notes in ("right", "wrong"):
        yield "key_accuracy", "right_keys", bar.notes == "right"
    if bar.notes in ("right", "missing"):
        yield "completeness", "complete", bar.notes == "right"
    off = max(bar.pace, 1 / bar.pace)
    steady = bar.unevenness is not None and bar.unevenness <= UNEVENNESS[0]
    if (steady and off <= PACE[0]) or (bar.unevenness or 0) >= UNEVENNESS[1]:
        yield "tempo_stability", "steady", steady
    if (bar.unevenness or 1) < UNEVENNESS[1] and not PACE[0] < off < PACE[1]:
        yield "speed", "slow", bar.pace >= PACE[1]
        yield "speed", "fast", 1 / bar.pace >= PACE[1]
        yield "speed", "at_speed", off <= PACE[0]


def _sound(take: Take) -> np.ndarray:
    if take.recording.audio is None:
        from museagent.synth.piano import render

        return render(take.played, sample_rate=SAMPLE_RATE)
    from museagent.audio.recording import decode

    return decode(take.recording.audio, sample_rate=SAMPLE_RATE)
