"""The runner, from the command line, against a scripted chat server."""

import base64
import io
import json
import threading
import wave
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest
from PIL import Image, ImageDraw
from typer.testing import CliRunner

from museagent.bench.runner import endpoint, prompts
from museagent.bench.runner.dataset import Question, read_questions, write_questions
from museagent.bench.runner.predictions import Prediction, read_predictions, run
from museagent.cli import build_app
from museagent.errors import FileError, MuseAgentError
from museagent.formats import parse_score
from museagent.synth.piano_recording import write_sound


@pytest.fixture
def server():
    """Answers with `script(request)`: a text, or an HTTP status."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            served.requests.append(request | {"key": self.headers["Authorization"]})
            reply = served.script(request)
            choice = {"index": 0, "finish_reason": served.end, "message": {"role": "assistant", "content": reply}}
            body = {"id": "1", "object": "chat.completion", "created": 1, "model": "m", "choices": [choice]}
            self.send_response(reply if isinstance(reply, int) else 200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

        def log_message(self, *arguments):
            pass

    pytest.importorskip("openai")
    with HTTPServer(("127.0.0.1", 0), Handler) as served:
        served.requests, served.script = [], lambda request: "3/4"
        served.end = "stop"
        served.model = f"m@http://127.0.0.1:{served.server_port}/v1"
        threading.Thread(target=served.serve_forever, args=(0.01,), daemon=True).start()
        yield served
        served.shutdown()


@pytest.fixture
def pages(tmp_path):
    """Three pages with a question each. The first and the last look alike."""
    questions = []
    for name, top, meter in (("a", 10, "3/4"), ("b", 150, "2/4"), ("c", 12, "6/8")):
        page = Image.new("L", (200, 200), 255)
        ImageDraw.Draw(page).rectangle((10, top, 190, top + 30), fill=0)
        page.save(tmp_path / f"{name}.png")
        questions.append(Question(name, "ocr", "meter", "Meter?", meter, "meter", files=(f"{name}.png",), source=name))
    write_questions(tmp_path, questions, {"benchmark": "pages"})
    return tmp_path


def bench(*arguments):
    result = CliRunner().invoke(build_app(), ["bench", *map(str, arguments), "--json"], catch_exceptions=False)
    return json.loads(result.stdout)


def test_a_bare_model_gets_the_page_and_no_providers_key(pages, server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "private")
    report = bench("run", pages, "--system", "zero-shot", "--model", server.model)
    assert report["accuracy"] == {"ocr": 33.3}
    assert report["categories"]["ocr"]["seconds"] > 0
    picture, text = server.requests[0]["messages"][-1]["content"]
    assert picture["image_url"]["url"].startswith("data:image/png;base64,") and text["text"] == "Meter?"
    assert "private" not in server.requests[0]["key"]


def test_examples_come_from_the_most_similar_other_page(pages, server, monkeypatch):
    monkeypatch.setattr(prompts, "load_score", lambda path: parse_score("X:1\nM:5/8\nK:C\nCDEFG|]", ".abc"))
    for system in ("examples", "examples-reader"):
        bench("run", pages, "--system", system, "--model", server.model)
    plain, with_reading = server.requests[0]["messages"], server.requests[3]["messages"]
    assert [message["content"] for message in plain if message["role"] == "assistant"] == ["6/8"]
    assert "M:5/8" not in json.dumps(plain) and "M:5/8" in json.dumps(with_reading[-1])


def test_a_recording_is_sent_as_sound_with_its_score(tmp_path, server):
    (tmp_path / "clip.wav").write_bytes(b"RIFF")
    (tmp_path / "clip.abc").write_text("X:1\nM:2/4\nL:1/4\nK:C\nCD|]", encoding="utf-8")
    question = Question("q", "audio", "speed", "Slow?", "B", choices=("True", "False"), files=("clip.wav", "clip.abc"))
    write_questions(tmp_path, [question], {"benchmark": "clips"})
    server.script = lambda request: "False."
    assert bench("run", tmp_path, "--system", "zero-shot", "--model", server.model)["accuracy"] == {"audio": 100}
    sound, score, _ = server.requests[0]["messages"][-1]["content"]
    assert sound["input_audio"] == {"data": "UklGRg==", "format": "wav"} and "M:2/4" in score["text"]


def test_other_sound_goes_as_wav_and_a_transparent_page_as_paper(tmp_path):
    write_sound(tmp_path / "clip.flac", 0.3 * np.sin(np.arange(16_000) / 5), 16_000)
    Image.new("RGBA", (20, 20)).save(tmp_path / "page.png")
    question = Question("q", "audio", "speed", "Slow?", "no", files=("clip.flac", "page.png"))
    sound, page, _ = prompts.messages(question, tmp_path, examples_folder=tmp_path)[-1]["content"]
    with wave.open(io.BytesIO(base64.b64decode(sound["input_audio"]["data"]))) as file:
        assert (sound["input_audio"]["format"], file.getnframes()) == ("wav", file.getframerate())
    assert Image.open(io.BytesIO(base64.b64decode(page["image_url"]["url"].split(",")[1]))).getextrema() == (255, 255)


def test_a_models_thoughts_are_not_its_reply(server):
    chat, asked = endpoint.connect(server.model), [{"role": "user", "content": "1 or 0?"}]
    for said in ("<think>Is it 1?</think>\n0", "Is it 1?\n</think>0"):
        server.script = lambda request, said=said: said
        assert chat(asked) == "0"
    server.script, server.end = lambda request: "<think>Is it 1", "length"
    with pytest.raises(MuseAgentError, match="ran out of tokens"):
        chat(asked)


def test_the_agent_answers_with_and_without_a_model(tmp_path, server):
    pytest.importorskip("pydantic_ai")
    question = Question(
        "q", "text", "keys", "What is the relative minor of C major?", "B", choices=("E minor", "A minor")
    )
    write_questions(tmp_path, [question], {"benchmark": "theory"})
    assert bench("run", tmp_path)["accuracy"] == {"text": 100}
    assert not server.requests
    server.script = lambda request: "A. E minor"
    assert bench("run", tmp_path, "--model", server.model)["accuracy"] == {"text": 0}
    assert server.requests[0]["tools"]
    assert len(list((tmp_path / "predictions").iterdir())) == 2


def test_a_run_resumes_and_asks_again_only_what_failed(pages, server, monkeypatch):
    monkeypatch.setattr(endpoint, "RETRIES", 0)
    server.script = lambda request: 500 if len(server.requests) == 1 else "3/4"
    command = ("run", pages, "--system", "zero-shot", "--model", server.model)
    assert bench(*command)["unanswered"] == 1
    assert bench(*command)["accuracy"] == {"ocr": 33.3}
    assert len(server.requests) == 4
    bench(*command, "--fresh")
    assert len(server.requests) == 7


def test_a_line_torn_by_a_crash_is_asked_again(pages):
    path = pages / "replies.jsonl"
    path.write_text('{"id": "a", "reply": "kept"}\n{"id": "b", "re', encoding="utf-8")
    run(lambda question: Prediction(question.id, "new"), read_questions(pages), path)
    assert {name: each.reply for name, each in read_predictions(path).items()} == {"a": "kept", "b": "new", "c": "new"}


def test_a_system_that_keeps_failing_is_stopped(tmp_path):
    def down(question):
        raise MuseAgentError("no server")

    with pytest.raises(MuseAgentError, match="5 failures in a row; the last: no server"):
        run(down, [Question(str(n), "c", "t", "?", "1", "number") for n in range(9)], tmp_path / "replies.jsonl")


def test_a_file_of_predictions_is_scored_judged_and_plotted(pages, server):
    path = pages / "mine.jsonl"
    path.write_bytes(b'\xef\xbb\xbf{"id": "a", "reply": "3/4"}\r\n\r\n{"id": "b", "reply": "two-four", "note": 1}\r\n')
    server.script = lambda request: "1"
    for _ in range(2):
        report = bench("score", pages, path, "--judge", server.model, "--misses", "--plot", pages / "plot.svg")
    assert report["accuracy"] == {"ocr": 33.3} and report["unanswered"] == 1
    assert report["categories"]["ocr"]["measures"]["g_acc"] == 66.7
    assert [miss["id"] for miss in report["misses"]] == ["b", "c"]
    assert len(server.requests) == 2
    assert "ocr/meter" in (pages / "plot.svg").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("text", "cause"),
    [('{"id": "a"}\n{"reply": "x"}', "line 2: id"), ("id,reply", "line 1: Invalid JSON"), ('{"id": "z"}', "has no id")],
)
def test_a_bad_file_of_predictions_is_named(pages, text, cause):
    (pages / "bad.jsonl").write_text(text, encoding="utf-8")
    with pytest.raises(FileError, match=cause):
        bench("score", pages, pages / "bad.jsonl")


def test_a_set_cannot_name_files_outside_its_folder(tmp_path):
    write_questions(tmp_path, [Question("q", "c", "t", "?", "1", "number", files=("../x.png",))], {"benchmark": "x"})
    with pytest.raises(FileError, match="outside the folder"):
        read_questions(tmp_path)


def test_a_folder_with_another_set_is_left_alone(pages):
    with pytest.raises(FileError, match="holds another set"):
        bench("musebench", "--only", "text", "--out", pages)
    assert len(read_questions(pages)) == 3
