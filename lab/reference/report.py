"""Each trained model's figures and budget, beside the product's on the same questions."""

import json
import sys
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any

from lab.reference import following
from lab.reference.jobs import SETS, Job, questions_in
from lab.reference.onsets import measure_onsets, onsets_file
from museagent.audio import engine_version
from museagent.bench import retrieval_scoring
from museagent.bench.retrieval import read_staves
from museagent.bench.retrieval_systems import from_pages, replies
from museagent.bench.runner.predictions import read_predictions, run, write_predictions
from museagent.bench.runner.scoring import mark, summarise
from museagent.bench.runner.systems import make_system
from museagent.sheet import reader_version

_replies = cache(read_predictions)


def product_file(job: Job) -> Path:
    """Named for the reader or the transcriber, so that a new one is asked anew."""
    version = engine_version() if SETS[job.model] in ("audio", "following") else reader_version()
    return job.test_set / "predictions" / version / "product.jsonl"


def ask_product(job: Job) -> None:
    folder, path = job.test_set, product_file(job)
    if SETS[job.model] == "retrieval":
        if not path.exists():
            write_predictions(path, replies(from_pages(job.data.scans), read_staves(folder), questions_in(folder)))
        return
    questions = job.questions()
    run(following.product(folder) if job.model == "hmm" else make_system("agent", folder, questions), questions, path)
    if job.model == "transcriber":
        measure_onsets(job.data, path.parent)


def results(job: Job) -> dict[str, Any]:
    """Only what is there: a model that has not been trained has no figures."""
    training = job.folder / "training.json"
    systems = {job.name: job.predictions, "product": product_file(job)}
    runs = {name: _replies(path) for name, path in systems.items() if path.exists()}
    found: dict[str, Any] = {"training": _json(training), "product": product_file(job).parent.name}
    questions = job.questions()
    for name, replied in runs.items():
        if errors := [reply.error for reply in replied.values() if reply.error]:
            print(f"{name} failed on {len(errors)} questions, which count as wrong: {errors[0]}", file=sys.stderr)
    if SETS[job.model] == "retrieval":
        runs["always yes"] = retrieval_scoring.always_yes(questions)
        pooled, pairs = retrieval_scoring.score(questions, read_staves(job.test_set), runs)
        return found | {"protocols": [asdict(row) for row in pooled], "editions": [asdict(row) for row in pairs]}
    found["systems"] = {name: asdict(summarise(mark(questions, replied))) for name, replied in runs.items()}
    if job.model == "transcriber":
        folders = {job.name: job.folder / "heard", "product": product_file(job).parent}
        found["onsets"] = {name: _json(onsets_file(job.data, folder)) for name, folder in folders.items()}
    return found


def table(jobs: Sequence[Job], found: dict[str, dict[str, Any]]) -> str:
    """In Markdown."""
    rows = [("Model", "Training", "Loss", "Measure", "n", "Model", "Product"), ("---",) * 7]
    for job in jobs:
        budget, loss = "not trained", ""
        if done := found[job.name]["training"]:
            unit = "CPU s" if done["device"] == "cpu" else f"s on {done['device']}"
            budget = f"{done['seconds']:.0f} {unit}, {done['steps']} steps"
            loss = f"{done['first_loss']:.3g} to {done['last_loss']:.3g}"
        for index, cells in enumerate(list(_measures(job, found[job.name])) or [("",) * 4]):
            rows.append((*(("",) * 3 if index else (job.name, budget, loss)), *map(str, cells)))
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _measures(job: Job, found: dict[str, Any]) -> Iterator[tuple[object, ...]]:
    if "protocols" in found:
        yield from _retrieval_measures(job, found)
        return
    sides = [found["systems"].get(name, {}).get("categories", {}) for name in (job.name, "product")]
    for category, figures in (sides[0] or sides[1]).items():
        own = [side.get(category) for side in sides]
        if figures["accuracy"] is None:
            cells = (each["measures"]["levenshtein"] if each else "" for each in own)
            yield "Levenshtein distance of ABC", figures["questions"], *cells
        else:
            yield f"{category}, right %", figures["questions"], *(each["accuracy"] if each else "" for each in own)
    if any(onsets := list(found.get("onsets", {}).values())):
        count = next(each["recordings"] for each in onsets if each)
        yield "MAPS onset F1", count, *(each["onset_f1"] if each else "" for each in onsets)


def _retrieval_measures(job: Job, found: dict[str, Any]) -> Iterator[tuple[object, ...]]:
    """The product is scored on the editions that each protocol tests."""
    questions, staves, path = job.questions(), read_staves(job.test_set), product_file(job)
    product = {"product": _replies(path)} if path.exists() else {}
    for row in (row for row in found["protocols"] if row["system"] == job.model):
        key = job.model, row["protocol"]
        editions = {pair["tested_on"] for pair in found["editions"] if (pair["system"], pair["protocol"]) == key}
        same, _ = retrieval_scoring.score([each for each in questions if each.category in editions], staves, product)
        cells = (" / ".join(str(each[name] or 0) for name in _shown(row)) for each in (row, *map(asdict, same)))
        measure = f"{row['protocol']}: macro F1 / micro F1{' / SER' * (row['ser'] is not None)}"
        yield measure, row["queries"], *cells, *[""] * (not same)


def _shown(row: dict[str, Any]) -> list[str]:
    return [name for name in ("macro_f1", "micro_f1", "ser") if row[name] is not None]


def _json(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8")) if path.exists() else None
