"""Scoring the agent on a file of questions with known answers.

Each line is a JSON object: `question`; optionally `files` (relative to the data folder), `choices`, `category` and
`context` (earlier questions of the conversation); and `answer`. With choices, that is an option's text or letter.
Without, it is true or false, a number, text, a list of things that must all be stated, or null where the only right
reply is to decline. Lines of ABC-Eval and SSMR are read as they are.
"""

import ast
import json
import random
import re
import time
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from string import ascii_uppercase
from typing import Any, Literal

from museagent.agent.conversation import Conversation
from museagent.agent.reply import Reply, plain_value
from museagent.errors import FileError, MuseAgentError

Outcome = Literal["right", "declined", "wrong"]
OUTCOMES: tuple[Outcome, ...] = ("right", "declined", "wrong")

_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth")
_NOTE = re.compile(r"[A-G][#b]*\d?s?")
_NUMBERS = {word: str(n) for n, word in enumerate(("two", "three", "four", "five", "six", "seven", "eight"), 2)}
_NUMBERS |= {word: f"{n}{'nd' if n == 2 else 'rd' if n == 3 else 'th'}" for n, word in enumerate(_ORDINALS[1:], 2)}
_AMERICAN = {
    "demisemiquaver": "thirty second note",
    "semiquaver": "sixteenth note",
    "quaver": "eighth note",
    "crotchet": "quarter note",
    "minim": "half note",
    "semibreve": "whole note",
    "measure": "bar",
}


@dataclass(frozen=True, slots=True)
class Item:
    question: str
    answer: Any
    files: tuple[str, ...] = ()
    choices: tuple[str, ...] = ()
    category: str = ""
    context: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Result:
    item: Item
    outcome: Outcome
    reply: str
    tools: tuple[str, ...]
    cpu_s: float


def load_items(path: Path, *, seed: int = 0) -> list[Item]:
    """`seed` shuffles the options of SSMR, whose files always have the right one first."""
    shuffler = random.Random(seed)
    try:
        lines = path.read_text(encoding="utf-8-sig").split("\n")
    except (OSError, UnicodeError) as error:
        raise FileError(path, getattr(error, "strerror", "not UTF-8 text").lower()) from error
    items = []
    for number, line in enumerate(lines, 1):
        try:
            items += [_item(json.loads(line), shuffler)] if line.strip() else []
        except (ValueError, KeyError, TypeError, SyntaxError) as error:
            raise FileError(path, f"line {number} is not a question with an answer ({error})") from error
    return items


def run_items(
    items: Sequence[Item], data: Path, *, model: str | None = None, progress: Callable[[int, int], None] | None = None
) -> list[Result]:
    results = []
    for done, item in enumerate(items, 1):
        started = time.process_time()
        try:
            conversation = Conversation([data / name for name in item.files], model=model, remember=False)
            for earlier in item.context:
                conversation.ask(earlier)
            reply = conversation.ask(item.question, choices=item.choices)
        except MuseAgentError as error:
            reply = Reply(str(error), answered=False)
        except Exception as error:  # one crash must not cost the whole run
            reply = Reply(f"crashed: {error!r}", answered=False)
        results.append(Result(item, judge(item, reply), reply.answer, reply.tools, time.process_time() - started))
        if progress:
            progress(done, len(items))
    return results


def judge(item: Item, reply: Reply) -> Outcome:
    """This shares no code with the agent's own matching, and goes by the reply's value where it has one."""
    if item.answer is None:
        return "wrong" if reply.answered else "right"
    if not reply.answered:
        return "declined"
    expected = item.answer
    if item.choices:
        said = item.choices[ascii_uppercase.index(reply.choice or "A")]
        return "right" if str(expected) == (said if str(expected) in item.choices else reply.choice) else "wrong"
    if isinstance(expected, str):
        expected = {"yes": True, "true": True, "no": False, "false": False}.get(expected.lower(), expected)
    if isinstance(expected, bool):
        return "declined" if reply.verdict is None else "right" if reply.verdict == expected else "wrong"
    value = plain_value(reply.value)
    if isinstance(expected, int | float) and isinstance(value, int | float) and not isinstance(value, bool):
        return "right" if abs(value - expected) < 0.01 else "wrong"
    stated = _words(f"{reply.answer} {value}")
    if isinstance(expected, int) and isinstance(value, str) and 0 < expected <= len(_ORDINALS):
        stated += f" {expected}" * value.startswith(_ORDINALS[expected - 1])  # 4 for "fourth line"
    return (
        "right"
        if all(_states(stated, part) for part in (expected if isinstance(expected, list) else [expected]))
        else "wrong"
    )


def summarise(results: Iterable[Result]) -> dict[str, dict[str, float]]:
    """For each category and for all: the number of questions, and the percentage with each outcome."""
    counts: dict[str, Counter[str]] = {}
    for result in sorted(results, key=lambda result: result.item.category):
        counts.setdefault(result.item.category or "all", Counter())[result.outcome] += 1
    counts["all"] = sum(counts.values(), Counter())
    return {
        name: {"questions": count.total()} | {o: round(100 * count[o] / (count.total() or 1), 1) for o in OUTCOMES}
        for name, count in counts.items()
    }


def _item(row: dict[str, Any], shuffler: random.Random) -> Item:
    if "task_description" in row:
        choices = tuple(ast.literal_eval(row["choices"])) if row["choices"] != "null" else ()
        answer = choices[int(row["target_index"])] if choices else int(row["target"])
        return Item(
            f"{row['task_description']}\n{row['score']}", answer, choices=choices, category=row["task_description"]
        )
    if "correct_answer" in row:
        options = list(dict.fromkeys(row[key] for key in ("correct_answer", *(f"incorrect_answer{n}" for n in "123"))))
        shuffler.shuffle(options)
        question = f"{row['question']}\n{row['abc_context']}"
        return Item(question, row["correct_answer"], choices=tuple(options), category=row["class_name"])
    files, choices, context = (tuple(map(str, row.get(key) or ())) for key in ("files", "choices", "context"))
    return Item(
        row["question"],
        row["answer"] if "answer" in row else row["expected"],
        files,
        choices,
        row.get("category", ""),
        context,
    )


def _words(text: object) -> str:
    """In lower case, but for the names of notes, so that the article cannot pass for the note A."""
    plain = unicodedata.normalize("NFKD", str(text).replace("♯", "#").replace("♭", "b"))
    words = "".join(char if char.isascii() else " " * (not unicodedata.combining(char)) for char in plain)
    words = re.sub(r"\b([A-G])[- ](sharp|flat)(?: ?(\d))?", lambda m: m[1] + "#b"[m[2] == "flat"] + (m[3] or ""), words)
    words = re.sub(
        r"(^|[.!?] )A(?= (?!m[ai]\w+ ?(?:[^\w ]|$|has|is|in|scale|triad|chord)|is|to|and)[a-z])", r"\1a", words
    )
    words = " ".join(word if _NOTE.fullmatch(word) else word.lower() for word in re.findall(r"[\w#/]+", words))
    words = re.sub(rf"\b({'|'.join(_AMERICAN)})(s?)\b", lambda m: _AMERICAN[m[1]] + m[2], words)
    words = re.sub(rf"\b(?:{'|'.join(_NUMBERS)})\b", lambda m: _NUMBERS[m[0]], words)
    return words.replace("note rest", "rest")


def _states(stated: str, expected: object) -> bool:
    """A word may have an ending ("slow" in "slowing"), and a note its octave."""
    wanted = _words(expected)
    if re.search(r"(?i)(?:quaver|crotchet|minim|breve)s?$", str(expected)):  # which may also be a rest
        wanted = re.sub(r" notes?$", "", wanted)
    ending = r"(?:s|ly|er|ing|ed)?" if re.search(r"[a-z]{2}$", wanted) else r"(?:s|(?<=\D)\d)?"
    return bool(re.search(rf"(?<![\w#]){re.escape(wanted)}{ending}(?![\w#/])", stated))
