"""A benchmark on disk: `questions.jsonl`, the files that it names, and a card that Hugging Face `datasets` reads."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal, TypeVar

from pydantic import TypeAdapter, ValidationError

from museagent.errors import FileError
from museagent.files import write_atomically

QUESTIONS = "questions.jsonl"
SETTINGS = "settings.json"
LETTERS = "ABCDEFGH"

# How a reply is compared with the answer.
Kind = Literal[
    "choice",
    "boolean",
    "words",
    "number",
    "meter",
    "signature",
    "key",
    "chord",
    "clefs",
    "bar_range",
    "pitches",
    "durations",
    "notes",
    "abc",
    "essay",
]
Row = TypeVar("Row")

_CARD = """---
configs:
- config_name: default
  data_files:
  - split: test
    path: {questions}
dataset_info:
  features:
{features}
---
# {benchmark}, regenerated

Made by `museagent bench {benchmark}` with the settings in `{settings}`. This is not the published data set.
The paths in `files` are relative to this folder. Scans and recordings keep the licences of their sources.
"""
_LISTS = ("choices", "files", "accepted", "groups")


@dataclass(frozen=True, slots=True)
class Question:
    id: str
    category: str  # the benchmark's top division, such as `image` or `omr`
    task: str
    question: str
    answer: str  # a letter, if there are choices
    kind: Kind = "choice"
    choices: tuple[str, ...] = ()
    files: tuple[str, ...] = ()  # relative to the folder, with forward slashes
    source: str = ""  # the piece or page; questions with one source are not independent
    accepted: tuple[str, ...] = ()  # other answers that are as right
    groups: tuple[str, ...] = ()  # further rows of the report that count this question


def question_id(task: str, *content: object) -> str:
    """An id that changes with the content, so that predictions never pass for those of another set."""
    return f"{task}-{hashlib.sha256(json.dumps(content).encode()).hexdigest()[:10]}"


def write_media(folder: Path, kind: str, suffix: str, data: bytes) -> str:
    """Store a file under a name that gives nothing away, and return its path within the folder."""
    name = f"{kind}/{hashlib.sha256(data).hexdigest()[:12]}{suffix}"
    write_file(folder / name, data)
    return name


def write_file(path: Path, data: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, data)
    except OSError as error:
        raise FileError(path, (error.strerror or "cannot be written").lower()) from None


def write_questions(folder: Path, questions: Iterable[Question], settings: Mapping[str, Any]) -> None:
    """`settings` has at least `benchmark`. It is written last, and so marks the set as complete."""
    features = "\n".join(
        f"  - name: {name}\n    {'list' if name in _LISTS else 'dtype'}: string" for name in Question.__annotations__
    )
    card = _CARD.format(questions=QUESTIONS, settings=SETTINGS, features=features, benchmark=settings["benchmark"])
    write_file(folder / QUESTIONS, "".join(json.dumps(asdict(each)) + "\n" for each in questions).encode())
    write_file(folder / "README.md", card.encode())
    write_file(folder / SETTINGS, json.dumps(settings, indent=2).encode())


def read_questions(folder: Path) -> list[Question]:
    path = folder / QUESTIONS
    questions = list(read_rows(path, Question))
    if not questions:
        raise FileError(path, "has no questions")
    if len({question.id for question in questions}) < len(questions):
        raise FileError(path, "two questions have the same id")
    for question in questions:
        if question.kind == "choice" and question.answer not in tuple(LETTERS[: len(question.choices)]):
            raise FileError(path, f"the answer to {question.id} is not the letter of one of its choices")
        if any(Path(name).anchor or ".." in Path(name).parts for name in question.files):
            raise FileError(path, f"{question.id} names a file outside the folder")
    return questions


def read_settings(folder: Path) -> dict[str, Any]:
    """Empty for a folder without them."""
    return (
        _checked(folder / SETTINGS, _text(folder / SETTINGS), TypeAdapter(dict[str, Any]))
        if (folder / SETTINGS).exists()
        else {}
    )


def read_rows(path: Path, row: type[Row]) -> Iterator[Row]:
    """The lines of a JSON Lines file, checked against a dataclass."""
    adapter = TypeAdapter(row)
    for number, line in enumerate(_text(path).split("\n"), 1):
        if line.strip():
            yield _checked(path, line, adapter, f"line {number}: ")


def _checked(path: Path, text: str, adapter: TypeAdapter[Row], where: str = "") -> Row:
    try:
        return adapter.validate_json(text)
    except ValidationError as error:
        first = error.errors()[0]
        raise FileError(path, where + ": ".join([*map(str, first["loc"]), first["msg"]])) from None


def _text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise FileError(path, (error.strerror or "cannot be read").lower()) from None
    except UnicodeDecodeError:
        raise FileError(path, "is not UTF-8 text") from None
