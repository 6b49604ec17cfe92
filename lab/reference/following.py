"""A set for score followers: which bar of the score is being played at a moment of a real recording?"""

import re
from functools import cache
from pathlib import Path

import museagent
from lab.reference.sounds import SAMPLE_RATE
from museagent.bench.musebench.takes import listed_recordings, matched_take
from museagent.bench.runner.dataset import Question, question_id, write_media
from museagent.bench.runner.predictions import Prediction, System
from museagent.synth.piano_recording import write_sound


def generate(folder: Path, *, data: Path, count: int, seconds: int) -> list[Question]:
    """The middle of each bar whose true time is sure."""
    from museagent.audio import decode

    questions = []
    for number, recording in enumerate([each for each in listed_recordings(data, "all") if each.real][:count]):
        take, clip = matched_take(recording), f"audio/{number}.wav"
        score = write_media(folder, "scores", recording.score.suffix, recording.score.read_bytes())
        (folder / "audio").mkdir(exist_ok=True)
        samples = decode(recording.audio, sample_rate=SAMPLE_RATE)[: seconds * SAMPLE_RATE]
        write_sound(folder / clip, samples, SAMPLE_RATE)
        for bar in take.bars:
            if bar and bar.end_s < len(samples) / SAMPLE_RATE:  # the notes may outlast the sound
                text = f"Which bar is being played {(bar.start_s + bar.end_s) / 2:.2f} s into the recording?"
                name, answer = question_id("bar", recording.piece, text), str(take.score.bars[bar.index].number)
                questions.append(Question(name, "following", "bar", text, answer, "number", (), (clip, score), clip))
    return questions


def moment_s(question: Question) -> float:
    return float(re.findall(r"\d+\.\d+", question.question)[0])


def product(folder: Path) -> System:
    """The bar of the last note that grading has placed by then."""

    @cache
    def placed(clip: str, score: str) -> list[tuple[float, int]]:
        notes = museagent.grade(folder / clip, folder / score, keep=False).grading.notes
        return [(note.onset, note.bar) for note in notes if note.bar is not None]

    def answer(question: Question) -> Prediction:
        bars = [bar for onset, bar in placed(*question.files) if onset <= moment_s(question)]
        return Prediction(question.id, str(bars[-1]) if bars else "")

    return answer
