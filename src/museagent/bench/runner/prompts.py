"""What a bare model is sent: the question with its pages or sound, and perhaps examples and the reader's output."""

import base64
import io
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
from PIL import Image
from scipy.io import wavfile

from museagent.api.loading import kind_of, load_performance, load_score
from museagent.audio import decode
from museagent.bench.runner.dataset import LETTERS, Question
from museagent.bench.runner.endpoint import Message
from museagent.errors import FileError
from museagent.formats import score_bytes
from museagent.sheet import page_image

MAX_SIDE_PX = 2048
MAX_EXAMPLES = 6
_SOUND_RATE = 24_000
_THUMBNAIL_PX = (32, 128)
_ROLE = "You are an expert musician. Answer from the attached sheet music or recording, if there is any."


def messages(
    question: Question, folder: Path, *, examples: Sequence[Question] = (), examples_folder: Path, reading: bool = False
) -> list[Message]:
    """The examples, which share their files, come first as an earlier exchange."""
    sent: list[Message] = [{"role": "system", "content": _ROLE}]
    for at, example in enumerate(examples):
        attached = [] if at else _attachments(example, examples_folder)
        sent.append({"role": "user", "content": [*attached, _text(_wording(example))]})
        sent.append({"role": "assistant", "content": example.answer})
    readings = [_text(text) for name in question.files if reading and (text := _reading(folder / name))]
    return [*sent, {"role": "user", "content": [*_attachments(question, folder), *readings, _text(_wording(question))]}]


def similar_examples(question: Question, folder: Path, pool: Sequence[Question], pool_folder: Path) -> list[Question]:
    """Questions on the page of another piece that looks most like this one, those of the same task first."""
    others = [
        other
        for other in pool
        if other.category == question.category and other.id != question.id and other.source != (question.source or None)
    ]
    candidates = [other for other in others if other.task == question.task] or others
    if not candidates:
        return []
    nearest = candidates[0]
    if question.files and kind_of(folder / question.files[0]) == "pages":
        own = _look(folder / question.files[0])
        nearest = max(candidates, key=lambda other: float(own @ _look(pool_folder / other.files[0])))
    beside = [other for other in others if other.files == nearest.files]
    return sorted(beside, key=lambda other: other.task != question.task)[:MAX_EXAMPLES]


def _wording(question: Question) -> str:
    options = [f"{letter}. {option}" for letter, option in zip(LETTERS, question.choices, strict=False)]
    return "\n".join([question.question, *options, *(["Reply with the letter alone."] if options else [])])


def _text(text: str) -> Message:
    return {"type": "text", "text": text}


def _attachments(question: Question, folder: Path) -> list[Message]:
    return [part for name in question.files for part in _parts(folder / name)]


@lru_cache(maxsize=8)
def _parts(path: Path) -> list[Message]:
    kind = kind_of(path)
    if kind == "audio":
        data, coding = _sound(path)
        return [{"type": "input_audio", "input_audio": {"data": base64.b64encode(data).decode(), "format": coding}}]
    if kind != "pages":
        return [_text(f"The score, in ABC:\n{_abc(path)}")]
    parts: list[Message] = []
    for page in _pages(path, MAX_SIDE_PX):
        page.save(picture := io.BytesIO(), "PNG")
        address = f"data:image/png;base64,{base64.b64encode(picture.getvalue()).decode()}"
        parts.append({"type": "image_url", "image_url": {"url": address}})
    return parts


def _sound(path: Path) -> tuple[bytes, str]:
    """The chat API takes only WAV and MP3."""
    if (coding := path.suffix[1:].lower()) in ("wav", "mp3"):
        return path.read_bytes(), coding
    samples = decode(path, sample_rate=_SOUND_RATE)
    wavfile.write(data := io.BytesIO(), _SOUND_RATE, (samples * 32767 / max(1, np.abs(samples).max())).astype(np.int16))
    return data.getvalue(), "wav"


@lru_cache(maxsize=8)
def _reading(path: Path) -> str:
    kind = kind_of(path)
    if kind == "pages":
        return f"A program read these pages as this ABC, perhaps with errors:\n{_abc(path)}"
    if kind == "audio":
        notes = " ".join(f"{note.onset:.2f}:{note.pitch}" for note in load_performance(path).notes)
        return f"A program heard these notes (seconds:MIDI pitch), perhaps with errors:\n{notes}"
    return ""


def _abc(path: Path) -> str:
    return score_bytes(load_score(path), ".abc").decode()


@lru_cache(maxsize=4096)
def _look(path: Path) -> np.ndarray:
    """Where the first page has its ink, as a unit vector."""
    ink = np.asarray(_pages(path, 512)[0].resize(_THUMBNAIL_PX), dtype=np.float32).ravel()
    return (ink - ink.mean()) / (np.linalg.norm(ink - ink.mean()) or 1)


def _pages(path: Path, side_px: int) -> list[Image.Image]:
    import pypdfium2

    if path.suffix.lower() != ".pdf":
        picture = page_image(path, 1)
        picture.thumbnail((side_px, side_px))
        return [picture]
    try:
        with pypdfium2.PdfDocument(path) as document:
            return [page.render(scale=side_px / max(page.get_size())).to_pil().convert("L") for page in document]
    except (OSError, pypdfium2.PdfiumError):
        raise FileError(path, "cannot be opened as a PDF") from None
