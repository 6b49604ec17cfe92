import errno
import io
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from lxml import etree
from PIL import Image

from museagent.errors import DISK_FULL, MuseAgentError
from museagent.web import guard
from museagent.web.jobs import Jobs
from museagent.web.routes import takes
from museagent.web.server import open_site


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Origin": "http://localhost:8440", "Sec-Fetch-Site": "same-origin"}, 200),
        ({"Host": "127.0.0.1:8440"}, 200),
        ({"Host": "other.example:8440"}, 403),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "http://localhost:3000"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
    ],
)
def test_only_the_page_itself_may_call(client, headers, status):
    assert client.get("/api/scores", headers=headers).status_code == status


def test_a_token_is_needed_where_there_is_one(new_client):
    client = new_client(token="right")
    assert [client.get(path).status_code for path in ("/", "/?token=wrong", "/api/scores")] == [401] * 3
    assert client.get("/api/scores", headers={"Authorization": "Bearer right"}).status_code == 200


def test_a_taken_port_is_named(serve):
    port = serve().listener.getsockname()[1]
    with pytest.raises(MuseAgentError, match=f"port {port}"):
        open_site(port=port)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("notes.txt", b"words", "notes.txt: not a PDF"),
        ("empty.pdf", b"", "empty.pdf: the file is empty"),
        ("cut.pdf", b"%PDF-1.4", "cut.pdf: not a PDF, or damaged"),
        ("take.wav", b"RIFF", "take.wav: this is not a PDF"),
    ],
)
def test_a_bad_upload_is_named_and_leaves_nothing(client, home, name, content, cause):
    response = client.post("/api/scores", files={"files": (name, content)})
    assert (response.status_code, response.json()["detail"][: len(cause)]) == (400, cause)
    assert not list(home.glob("uploads/*/*"))


def test_a_full_disk_is_named_and_keeps_the_old_page(client, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    def picture(name):
        data = io.BytesIO()
        Image.new("L", (10, 10)).save(data, "PNG")
        return name, data.getvalue()

    score = client.post("/api/scores", files={"files": picture("aux.png")}).json()
    assert score["files"] == ["aux_.png"]  # Windows allows no file named aux
    monkeypatch.setattr("museagent.web.shelf.write_atomically", full)
    response = client.put(f"/api/scores/{score['id']}/files/0", files={"file": picture("better.tif")})
    assert (response.status_code, response.json()["detail"]) == (400, DISK_FULL)
    assert client.get(f"/api/scores/{score['id']}/files/0/pages/1").status_code == 200


def test_an_oversized_upload_is_refused(client, monkeypatch):
    monkeypatch.setattr(guard, "MAX_UPLOAD_BYTES", 10**6)
    response = client.post("/api/scores", files={"files": ("big.pdf", bytes(10**6 + 1))})
    assert (response.status_code, response.json()["detail"]) == (413, "at most 1 MB can be sent at once")


def test_names_and_titles_stay_text(client, minuet, home):
    title = "<script>alert(1)</script>"
    score = client.opened("../../Träumerei.abc", minuet.read_text().replace("Little Minuet", title).encode())
    assert [path.name for path in home.glob("uploads/scores/*/*.abc")] == ["Träumerei.abc"]
    svg = etree.fromstring(client.get(f"{score}/engraving?first=0&last=1&heading=true").content)
    assert title in "".join(svg.itertext())
    assert not svg.findall(".//{*}script")
    assert "Tr%C3%A4umerei.mid" in client.get(f"{score}/download/mid").headers["content-disposition"]


def test_the_page_neither_sees_nor_names_a_models_address(new_client):
    client = new_client(model="small@http://127.0.0.1:1/v1?key=secret")
    assert client.get("/api/settings").json()["model"] == "small"
    for model in ("http://127.0.0.1:1/v1", "openai:x@http://127.0.0.1:1"):
        assert client.post("/api/questions", json={"question": "Why?", "model": model}).status_code == 400


def test_ten_uploads_at_once_are_all_there_after_a_restart(new_client, minuet):
    def upload(number):
        return first.opened(f"{number}.abc", minuet.read_text().replace("Little Minuet", f"No. {number}").encode())

    with new_client() as first, ThreadPoolExecutor(10) as pool:
        scores = list(pool.map(upload, range(10)))
        note = first.get(f"{scores[0]}/bars/0").json()["items"][0]["id"]
        first.post(f"{scores[0]}/bars/0/corrections", json={"kind": "step", "target": note, "steps": 1})
    with new_client() as second:
        assert [second.get(score).json()["title"] for score in scores] == [f"No. {number}" for number in range(10)]
        assert second.get(f"{scores[0]}/bars/0").json()["items"][0]["pitch"] == "E5"


def test_a_take_is_graded_again_after_a_correction(client, minuet, take):
    score = client.opened("minuet.abc", minuet.read_bytes())
    first = client.finished(client.post(f"{score}/takes", files={"file": (take.name, take.read_bytes())}).json())
    assert [each["errors"] for each in client.get(f"{score}/takes").json()] == [1]
    sharp = client.get(f"{score}/bars/6").json()["items"][0]["id"]
    client.post(f"{score}/bars/6/corrections", json={"kind": "accidental", "target": sharp, "alter": 0})
    client.finished(client.post(f"{score}/takes/{first['result']}/again").json())
    assert [each["errors"] for each in client.get(f"{score}/takes").json()] == [0]


def test_a_take_that_waited_at_a_restart_is_graded_after_it(new_client, minuet, take, home, monkeypatch):
    def endless(*_, progress, **__):
        while not time.sleep(0.01):
            progress(1, 2)

    with monkeypatch.context() as patch, new_client() as first:
        patch.setattr(takes, "grade", endless)
        score = first.opened("minuet.abc", minuet.read_bytes())
        jobs = [
            first.post(f"{score}/takes?player={name}", files={"file": (take.name, take.read_bytes())}) for name in "AB"
        ]
        first.delete(f"/api/jobs/{jobs[0].json()['id']}")
    with new_client() as second:
        for job in second.get("/api/jobs").json():
            second.finished(job)
        assert [each["player"] for each in second.get(f"{score}/takes").json()] == ["B"]
    assert not list(home.glob("uploads/takes/*/.*"))


def test_jobs_can_be_cancelled_and_quick_ones_do_not_wait():
    def endless(progress):
        while not never.wait(0.01):
            progress(1, 2)

    jobs, never, answered = Jobs(), threading.Event(), threading.Event()
    slow = [jobs.start("Reading", endless) for _ in range(3)]
    jobs.start("Answering", lambda _: answered.set(), slow=False)
    assert answered.wait(60)
    assert slow[2].state == "waiting"
    jobs.close()
    assert [job.state for job in slow] == ["cancelled"] * 3


def test_the_api_is_documented(client):
    assert "/api/scores/{score}/bars/{index}/corrections" in client.get("/api/openapi.json").json()["paths"]


def test_pictures_are_pages_in_order_of_name_and_one_can_be_replaced(client):
    def picture(name, width):
        data = io.BytesIO()
        Image.new("L", (width, 10)).save(data, Image.registered_extensions()[name[-4:]])
        return name, data.getvalue()

    score = client.post("/api/scores", files=[("files", picture(name, 10)) for name in ("p10.png", "p2.png")]).json()
    assert score["files"] == ["p2.png", "p10.png"]
    second = f"/api/scores/{score['id']}/files/1"
    assert client.put(second, files={"file": ("broken.png", b"no picture")}).status_code == 400
    assert client.put(second, files={"file": picture("better.jpg", 30)}).json()["files"] == ["p2.png", "p10.jpg"]
    assert Image.open(io.BytesIO(client.get(f"{second}/pages/1").content)).width == 30


def test_one_page_of_a_pdf_can_be_replaced_by_a_picture(client):
    book, better = io.BytesIO(), io.BytesIO()
    Image.new("L", (100, 100)).save(book, "PDF", save_all=True, append_images=[Image.new("L", (100, 100))] * 2)
    Image.new("L", (50, 100)).save(better, "PNG")
    score = client.post("/api/scores", files={"files": ("book.pdf", book.getvalue())}).json()
    file, upload = f"/api/scores/{score['id']}/files/0", {"file": ("better.png", better.getvalue())}
    assert client.put(f"{file}?page=4", files=upload).status_code == 400
    assert client.put(f"{file}?page=2", files=upload).json()["files"] == ["book.pdf"]
    pages = [Image.open(io.BytesIO(client.get(f"{file}/pages/{page}").content)) for page in (1, 2, 3)]
    assert [round(page.height / page.width) for page in pages] == [1, 2, 1]
