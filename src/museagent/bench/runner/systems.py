"""The systems that can be put to a benchmark."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import museagent
from museagent.api.takes import delete_takes, get_take
from museagent.bench.runner.blind import blind_system
from museagent.bench.runner.dataset import Question, question_id, read_questions
from museagent.bench.runner.endpoint import connect
from museagent.bench.runner.predictions import Prediction, System
from museagent.errors import MuseAgentError
from museagent.store import takes

BARE_SYSTEMS = ("zero-shot", "examples", "examples-reader")
NO_CHOICE = "none"  # the agent chose no option, so none is to be looked for in its reply


def check_system(name: str, model: str | None) -> None:
    """Refuse a wrong pairing before any long work begins."""
    if name in BARE_SYSTEMS:
        if not model:
            raise MuseAgentError(f"the system {name} needs --model NAME@URL")
        connect(model)
    elif model and name != "agent":
        raise MuseAgentError(f"the system {name} takes no --model")


def run_name(name: str, model: str | None) -> str:
    """For the file of predictions: one for each system and model."""
    if not model:
        return name
    return question_id(name + "-" + re.sub(r"[^\w.]+", "-", model.split("@")[0])[:60], model)


def make_system(
    name: str, folder: Path, questions: Sequence[Question], *, model: str | None = None, examples: Path | None = None
) -> System:
    """Examples come from the set in the folder `examples`, or else from the other pieces of this one."""
    check_system(name, model)
    if name == "blind":
        return blind_system(read_questions(examples) if examples else questions)
    if name == "agent":
        return lambda question: _ask_agent(question, folder, model or "builtin")
    from museagent.bench.runner.prompts import messages, similar_examples

    chat = connect(model or "")
    pool = [] if name == "zero-shot" else read_questions(examples) if examples else questions

    def ask_model(question: Question) -> Prediction:
        shown = similar_examples(question, folder, pool, examples or folder)
        reading = name == "examples-reader"
        sent = messages(question, folder, examples=shown, examples_folder=examples or folder, reading=reading)
        return Prediction(question.id, chat(sent))

    return ask_model


@contextmanager
def leaving_no_takes(folder: Path) -> Iterator[None]:
    """The agent stores each recording that it grades. Those of a set are not the user's, so they are forgotten."""
    before = {take for take, _, _ in takes.labels()}
    try:
        yield
    finally:
        added = [take for take, _, _ in takes.labels() if take not in before]
        delete_takes(*(take for take in added if get_take(take).sources.recording.is_relative_to(folder.absolute())))


def _ask_agent(question: Question, folder: Path, model: str) -> Prediction:
    files = [folder / name for name in question.files]
    reply = museagent.ask(question.question, files, choices=question.choices, model=model)
    return Prediction(question.id, reply.answer, reply.choice or (NO_CHOICE if question.choices else None))
