import shutil
import threading
import time
from fractions import Fraction

import pytest
from starlette.testclient import TestClient

from museagent import formats
from museagent.score import Performance, PlayedNote
from museagent.score.lookup import struck_notes
from museagent.synth import piano
from museagent.synth.piano_recording import write_sound
from museagent.web.app import build_app
from museagent.web.server import open_site

MINUET = """X:1
T:Little Minuet
C:Anon.
M:3/4
L:1/4
Q:1/4=120
%%score {1 | 2}
K:G
V:1
d G/A/ B/c/ | d G G | e c/d/ e/f/ | g G G | c d/c/ B/A/ | B c/B/ A/G/ | F G/A/ B/G/ | G3 |]
V:2 clef=bass
G,2 A, | B,3 | C3 | B,3 | A,3 | G,3 | D B, D, | G,3 |]
"""
PATIENCE_S = 240


@pytest.fixture
def minuet(tmp_path):
    path = tmp_path / "minuet.abc"
    path.write_text(MINUET, encoding="utf-8")
    return path


@pytest.fixture(scope="session")
def playing():
    """The minuet at 120, with F natural for the F sharp that opens bar 7."""
    notes = struck_notes(formats.parse_score(MINUET, ".abc"))
    slip = [(Fraction(18), 66)]
    return Performance(
        tuple(
            PlayedNote(
                1 + float(note.start) / 2,
                1 + float(note.start + note.duration) / 2 - 0.02,
                note.sounding.midi - ((note.start, note.sounding.midi) in slip),
            )
            for note in notes
        )
    )


@pytest.fixture
def take(playing, tmp_path):
    formats.write_performance(playing, tmp_path / "take.mid")
    return tmp_path / "take.mid"


class Client(TestClient):
    def finished(self, job):
        deadline = time.monotonic() + PATIENCE_S
        while job["state"] in ("waiting", "running") and time.monotonic() < deadline:
            time.sleep(0.05)
            job = self.get(f"/api/jobs/{job['id']}").json()
        return job

    def opened(self, name, content):
        score = self.post("/api/scores", files={"files": (name, content)}).json()["id"]
        job = self.finished(self.post(f"/api/scores/{score}/open").json()["job"])
        assert job["state"] == "done", job
        return f"/api/scores/{score}"


@pytest.fixture
def new_client():
    return lambda **options: Client(build_app(**options), base_url="http://localhost:8440")


@pytest.fixture
def client(new_client):
    with new_client() as client:
        yield client


@pytest.fixture
def serve():
    running = []

    def start(**options):
        site = open_site(port=0, **options)
        running.append((site, threading.Thread(target=site.run)))
        running[-1][1].start()
        return site

    yield start
    for site, thread in running:
        site.stop()
        thread.join()


@pytest.fixture(scope="module")
def browser(playing, tmp_path_factory):
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=1000 * PATIENCE_S)
    sound = tmp_path_factory.mktemp("microphone") / "minuet.wav"
    write_sound(sound, piano.render(playing), 16_000)
    options = [
        f"--use-file-for-fake-audio-capture={sound}",
        "--use-fake-device-for-media-stream",
        "--use-fake-ui-for-media-stream",
        "--host-resolver-rules=MAP piano.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=options)


@pytest.fixture
def tab(browser):
    """A blank page. Any error in its console fails the test."""
    context = browser.new_context(viewport={"width": 1366, "height": 800}, ignore_https_errors=True)
    context.set_default_timeout(1000 * PATIENCE_S)
    page, errors = context.new_page(), []
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    page.on("pageerror", lambda error: errors.append(str(error)))
    yield page
    context.close()
    assert errors == []


@pytest.fixture
def page(serve, tab):
    tab.goto(serve().url)
    tab.wait_for_selector("#home")
    return tab
