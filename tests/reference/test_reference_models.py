# ruff: noqa: E402
import json
import random
from dataclasses import asdict, replace
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image, ImageDraw

torch = pytest.importorskip("torch")

from lab.reference import bars, report, sounds
from lab.reference.bar_reader import BarReader
from lab.reference.classifier import Classifier
from lab.reference.configs import CONFIGS, Config, Sizes
from lab.reference.crnn import Crnn, pieces_of
from lab.reference.hmm import Hmm, viterbi
from lab.reference.jobs import Job
from lab.reference.loop import Model, train
from lab.reference.transcriber import Transcriber, notes_of
from museagent.bench.retrieval import STAVES, TRAINING, Staff
from museagent.bench.runner.dataset import Question, write_questions
from museagent.errors import FileError
from museagent.formats import parse_score
from museagent.score import Performance, PlayedNote
from museagent.synth.piano import render

MODELS = {"bar-reader": BarReader, "transcriber": Transcriber, "hmm": Hmm, "crnn": Crnn, "classifier": Classifier}
SCALE = (60, 62, 64, 65, 67, 69)


class Mean(Model):
    examples = (1.0, 2.0, 6.0)

    def __init__(self, job):
        super().__init__(job)
        self.value = torch.nn.Parameter(torch.zeros(()))

    def loss(self, batch, rng):
        return ((torch.tensor(batch) - self.value) ** 2).mean()


def played(pitches, step_s):
    notes = (PlayedNote(at * step_s, (at + 0.9) * step_s, pitch) for at, pitch in enumerate(pitches))
    return render(performance := Performance(tuple(notes))), performance


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    """Two tiny staves, which serve as bars too, and a scale."""
    folder, staves, questions = tmp_path_factory.mktemp("sets"), [], []
    for name, top in (("c", 40), ("g", 10)):
        ImageDraw.Draw(picture := Image.new("L", (64, 64), 255)).ellipse((20, top, 40, top + 14), fill=0)
        picture.save(folder / f"{name}.png")
        staves += [Staff(f"{name}{test}", "e/1", test, f"4{name} =", f"{name}.png") for test in (False, True)]
        for asked in "cg":
            text, answer = f"Has it: {asked}?", "yes" if asked == name else "no"
            questions.append(Question(name + asked, "e", "clef", text, answer, "boolean", files=(f"{name}.png",)))
    (folder / STAVES).write_text("".join(json.dumps(asdict(staff)) + "\n" for staff in staves))
    for each in (folder, folder / TRAINING):
        write_questions(each, questions, {"benchmark": "retrieval"})
    sounds.write_clip(folder / "clip.npz", *played(SCALE * 2, 0.4))
    labelled = [bars.LabelledBar(folder / f"{name}.png", ["treble"], f"{name}2") for name in "cg"]
    return SimpleNamespace(
        test_set=lambda _: folder, bars=lambda **_: labelled, clips=lambda: [folder / "clip.npz"], sizes=Sizes()
    )


def built(name, data, runs, config="small", **changes):
    torch.manual_seed(0)
    return MODELS[name](Job(name, "all", 1, replace(CONFIGS[name][config], anneal=False, **changes), data, runs))


def test_a_resumed_run_is_the_unbroken_one(tmp_path, monkeypatch):
    ticks = iter(range(1000))
    monkeypatch.setattr("lab.reference.loop.time", SimpleNamespace(process_time=lambda: next(ticks)))
    job = Job("mean", "", 1, Config(batch=2, learning_rate=0.1, anneal=False), None, tmp_path / "a")
    whole = train(Mean(replace(job, runs=tmp_path / "b")), 20)
    assert len(train(Mean(job), 8)) == 8
    job.predictions.write_text("")
    assert len(train(Mean(job), 8)) == 8
    assert job.predictions.exists()
    assert train(Mean(job), 20) == whole
    assert not job.predictions.exists()
    with pytest.raises(FileError, match="another batch"):
        train(Mean(replace(job, config=replace(job.config, batch=3))), 30)


@pytest.mark.parametrize("name", MODELS)
def test_the_published_configuration_has_a_loss(name, data, tmp_path):
    model = built(name, data, tmp_path, "paper")
    assert 0 < model.learn(model.examples[:1], random.Random(0)) < 100


def test_the_published_encoder_is_resnet_50(data, tmp_path):
    encoder = built("bar-reader", data, tmp_path, "paper").encoder
    assert sum(each.numel() for each in encoder.parameters()) == 23_508_032 - 2 * 64 * 7 * 7  # one channel, not three


@pytest.mark.parametrize("name", ["crnn", "classifier"])
def test_a_retrieval_model_learns_two_staves(name, data, tmp_path):
    model = built(name, data, tmp_path, steps=90, height_px=32, batch=4, learning_rate=4e-3)
    assert "not trained" in report.table([model.job], {model.job.name: report.results(model.job)})
    train(model, 100)
    model.predict()
    found = report.results(model.job)
    row = next(row for row in found["protocols"] if row["system"] == name)
    assert row["ser"] == 0 if name == "crnn" else row["micro_f1"] == 100
    assert "90 steps" in report.table([model.job], {model.job.name: found})


def test_the_bar_reader_learns_two_bars(data, tmp_path):
    model = built("bar-reader", data, tmp_path, steps=50, height_px=32, batch=4)
    train(model, 100)
    assert [model._read(Image.open(bar.file), bar.clefs) for bar in model.examples] == ["c2", "g2"]


def test_the_hmm_follows_a_restart_at_another_tempo(data, tmp_path):
    model = built("hmm", data, tmp_path, steps=20, batch=4)
    history = train(model, 100)
    assert history[-1][1] < history[0][1]
    score = parse_score("X:1\nM:2/4\nL:1/4\nK:C\nCD|EF|GA|", ".abc")
    followed = model.follow(played(SCALE[:4] + SCALE, 0.5)[0], score)
    assert [followed[int((at + 0.7) / sounds.FRAME_S)] for at in range(5)] == [1, 2, 1, 2, 3]


def test_viterbi_goes_on_skips_and_jumps_back():
    wanted = np.repeat([0, 1, 3, 4, 9, 2, 3], 5)
    emissions = np.where(np.arange(10) == wanted[:, None, None], 0.0, -20.0).repeat(3, 1)
    assert viterbi(emissions).tolist() == wanted.tolist()


def test_a_note_lasts_until_it_stops_or_is_struck_again():
    struck, sounding = np.zeros((2, 10, 88), bool)
    struck[[1, 2, 5], 39], sounding[1:8, 39], sounding[:, 0] = True, True, True
    notes = [
        (n.pitch, round(n.onset / sounds.FRAME_S), round(n.offset / sounds.FRAME_S))
        for n in notes_of(struck, sounding).notes
    ]
    assert notes == [(60, 1, 5), (60, 5, 8)]


def test_the_pieces_of_symbols_join_again():
    symbols = "*clefG2 *k-1 2:4.cc#[ +e- q2 3%2r ="
    assert pieces_of(symbols)[2:6] == [" 2:4.", "cc", "#", "["]
    assert "".join(pieces_of(symbols)).strip() == symbols
