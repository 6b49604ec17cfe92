"""Make the data, train the models, and score them beside the product. Run it again to go on from where it stopped."""

import argparse
import importlib
import json
import os
import sys
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from lab.reference import report
from lab.reference.configs import CONFIGS, Sizes
from lab.reference.data import Data
from lab.reference.jobs import Job, jobs_of
from museagent.bench.runner.dataset import write_file
from museagent.errors import MuseAgentError

STAGES = ("prepare", "train", "predict", "product")
_CLASSES = {
    "bar-reader": "bar_reader.BarReader",
    "transcriber": "transcriber.Transcriber",
    "hmm": "hmm.Hmm",
    "crnn": "crnn.Crnn",
    "classifier": "classifier.Classifier",
    "vlm-musixqa": "vlm.Vlm",
    "vlm-retrieval": "vlm.Vlm",
}


def main(arguments: list[str] | None = None) -> None:
    options = _parser().parse_args(arguments)
    os.environ.setdefault("MUSEAGENT_HOME", str(options.runs / "home"))
    if unknown := set(options.models) - set(CONFIGS):
        raise MuseAgentError(f"there is no model {unknown.pop()!r}; choose among {', '.join(CONFIGS)}")
    configs = {model: CONFIGS[model][options.config] for model in options.models or CONFIGS}
    changes = dict(change.partition("=")[::2] for change in options.set)
    if unknown := set(changes) - {field.name for each in (Sizes, *configs.values()) for field in fields(each)}:
        raise MuseAgentError(f"there is no setting {unknown.pop()!r} here; see lab/reference/configs.py")
    data = Data(options.data, options.runs / "sets", _changed(Sizes(), changes), options.recordings)
    runs = options.runs / options.config
    jobs = [job for model, config in configs.items() for job in jobs_of(model, _changed(config, changes), data, runs)]
    for job in jobs:
        if "prepare" in options.stages:
            _prepare(job)
        if {"train", "predict"} & set(options.stages):
            _run(job, options.seconds * job.share * ("train" in options.stages), options)
        if "product" in options.stages:
            report.ask_product(job)
    found = {job.name: report.results(job) for job in jobs}
    for job in jobs:
        write_file(job.folder / "results.json", json.dumps(found[job.name], indent=2).encode())
    print(report.table(jobs, found))


def _prepare(job: Job) -> None:
    job.questions()
    data = job.data
    makers = {
        "bar-reader": data.bars,
        "transcriber": data.clips,
        "hmm": data.clips,
        "vlm-musixqa": data.musixqa_training,
    }
    if job.model in makers:
        makers[job.model]()


def _run(job: Job, seconds: float, options: argparse.Namespace) -> None:
    import torch

    from lab.reference.loop import train

    module, name = _CLASSES[job.model].split(".")
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    model = getattr(importlib.import_module(f"lab.reference.{module}"), name)(job).to(options.device)
    if train(model, seconds) and "predict" in options.stages:
        with torch.no_grad():
            model.predict()


def _changed(settings: Any, changes: dict[str, str]) -> Any:
    from pydantic import TypeAdapter, ValidationError

    for field in fields(settings):
        if text := changes.get(field.name):
            try:
                value = TypeAdapter(field.type).validate_python(text.split(",") if "," in text else text)
            except ValidationError:
                raise MuseAgentError(f"{field.name} cannot be {text!r}") from None
            settings = replace(settings, **{field.name: value})
    return settings


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("python -m lab.reference", description=__doc__)
    parser.add_argument("models", nargs="*", metavar="MODEL", help=f"{', '.join(CONFIGS)}; by default all")
    parser.add_argument("--config", choices=("small", "paper"), default="small")
    parser.add_argument("--seconds", type=float, default=3600, help="each model's CPU seconds, earlier runs included")
    parser.add_argument("--runs", type=Path, default=Path("runs/reference"), help="for data, weights and results")
    parser.add_argument("--data", type=Path, default=Path(os.environ.get("MUSEAGENT_DATA", "../shared")))
    parser.add_argument("--recordings", type=Path, help="sound with MIDI, such as MAESTRO, in place of synthetic sound")
    parser.add_argument("--stages", nargs="*", choices=STAGES, default=STAGES, help="with none, only report")
    parser.add_argument("--set", nargs="+", default=(), metavar="NAME=VALUE", help="any size or setting of configs.py")
    parser.add_argument("--device", default="cpu", help="on another, the seconds are the clock's")
    return parser


if __name__ == "__main__":
    try:
        main()
    except MuseAgentError as error:
        sys.exit(str(error))
