"""The web page under load. Each run starts `museagent serve`, in the data directory that MUSEAGENT_HOME names.

    python -m lab.web.load book PDF...     # joins 100 pages of piano music, corrects a bar and scrolls through them
    python -m lab.web.load crowd PDF...    # ten clients upload a page each; then the server is killed and restarted

Times are CPU times, so that other work on the machine does not count: the browser's from its own trace, and a wait for
an answer by what the whole server used meanwhile, which is the wait on one free core. That clock needs Linux.
"""

import argparse
import io
import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from pathlib import Path
from statistics import median
from typing import Any

import httpx2
import pypdfium2

from museagent.api.corrections import correct, corrected_score
from museagent.api.loading import load_score
from museagent.score import Part, Score
from museagent.score.edits import Edit
from museagent.sheet import reader_version
from museagent.store.cache import content_key, keep
from museagent.store.database import home

BOOK_PAGES = 100
CLIENTS = 10
FRAME_MS = 1000 / 60
PACES = {"through all the pages": (800, 1000), "back at reading pace": (-30, 60)}  # pixels a frame, and most frames

SCROLL = """async ([step, limit]) => {
    const stage = document.getElementById("stage");
    let [frames, most, before] = [0, 0, -1];
    while (frames < limit && stage.scrollTop !== before) {
        before = stage.scrollTop;
        stage.scrollTop += step;
        await new Promise(requestAnimationFrame);
        [frames, most] = [frames + 1, Math.max(most, stage.getElementsByTagName("img").length)];
    }
    return [frames, most];
}"""


@contextmanager
def server() -> Iterator[tuple[httpx2.Client, int]]:
    """A client, and the id of the server's CPU clock. It is killed at the end, with no time to tidy up."""
    command = [shutil.which("museagent", path=Path(sys.executable).parent), "serve", "--no-open", "--json", "--port=0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            printed = ""
            while not printed.rstrip().endswith("}"):
                printed += next(process.stdout)
            with httpx2.Client(base_url=json.loads(printed)["url"], timeout=600, trust_env=False) as client:
                yield client, ~process.pid << 3 | 2  # as clock_getcpuclockid makes it
        finally:
            process.kill()


def pages(paths: list[Path]) -> Iterator[tuple[pypdfium2.PdfDocument, int]]:
    for source in map(pypdfium2.PdfDocument, paths):
        yield from ((source, index) for index in range(len(source)))


def joined(wanted: list[tuple[pypdfium2.PdfDocument, int]]) -> bytes:
    document, data = pypdfium2.PdfDocument.new(), io.BytesIO()
    for source, index in wanted:
        document.import_pages(source, [index])
    document.save(data)
    return data.getvalue()


def upload(client: httpx2.Client, name: str, content: bytes) -> str:
    return client.post("/api/scores", files={"files": (name, content)}).raise_for_status().json()["id"]


def follow(client: httpx2.Client, job: dict[str, Any]) -> Iterator[dict[str, Any]]:
    while job["state"] in ("waiting", "running"):
        time.sleep(1)
        job = client.get(f"/api/jobs/{job['id']}").json()
        yield job
    assert job["state"] == "done", job


def opened(client: httpx2.Client, score: str) -> dict[str, Any]:
    list(follow(client, client.post(f"/api/scores/{score}/open").json()["job"]))
    return client.get(f"/api/scores/{score}").json()


def spread(times_ms: list[float]) -> str:
    high = sorted(times_ms)[int(0.95 * len(times_ms))]
    return f"median {median(times_ms):.0f} ms, 95% {high:.0f} ms, most {max(times_ms):.0f} ms (n = {len(times_ms)})"


def bound(paths: list[Path]) -> tuple[bytes, Score]:
    """A book, and its reading: that of each PDF, end to end. So PDFs that have been read are not read again."""
    wanted, bars, spans = [], [], []
    for number, path in enumerate(paths):
        own, score = list(pages([path])), load_score(path)
        if len(score.staves) != 2 or len(wanted) + len(own) > BOOK_PAGES:
            continue
        for span in score.spans:
            start, end = (replace(at, bar_index=at.bar_index + len(bars)) for at in (span.start, span.end))
            chords = span.chords and tuple(f"{number}-{name}" for name in span.chords)
            spans.append(replace(span, start=start, end=end, chords=chords))
        for bar in score.bars:
            chords = tuple(
                replace(c, id=f"{number}-{c.id}", notes=tuple(replace(n, id=f"{number}-{n.id}") for n in c.notes))
                for c in bar.chords
            )
            bars.append(replace(bar, chords=chords, place=replace(bar.place, page=bar.place.page + len(wanted))))
        wanted += own
        if len(wanted) == BOOK_PAGES:
            break
    return joined(wanted), Score((Part((1, 2)),), tuple(bars), tuple(spans))


def book(paths: list[Path]) -> None:
    if not (path := home() / "book.pdf").exists():
        data, reading = bound(paths)
        path.write_bytes(data)
        keep(content_key([path], "score", []), reader_version(), Score, reading)
    with server() as (client, _):
        score = upload(client, path.name, path.read_bytes())
        view = opened(client, score)
        print(f"{len(view['sheets'])} pages, {len(view['bars'])} bars")
        corrections(path)
        scroll(f"{client.base_url}#/read/{score}")


def corrections(path: Path) -> None:
    score, times_ms = corrected_score(path)[0], []
    index = len(score.bars) // 2
    note = next(note.id for chord in score.bars[index].chords for note in chord.notes)
    for steps in (1, -1) * 2:
        started = time.process_time()
        correct(path, index, Edit("step", note, steps=steps))
        corrected_score(path)
        times_ms.append(1000 * (time.process_time() - started))
    print("CPU time of a correction:", spread(times_ms))


def scroll(url: str) -> None:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1366, "height": 800})
        page.set_default_timeout(600_000)
        page.goto(url)
        page.wait_for_selector(".engraved .bar")
        for name, pace in PACES.items():
            browser.start_tracing(page=page, categories=["toplevel", "devtools.timeline"])
            frames, pictures = page.evaluate(SCROLL, pace)
            page.wait_for_selector(".engraved .bar")
            print(f"{name}: {frames} frames, with at most {pictures} pictures held")
            report_tasks(json.loads(browser.stop_tracing())["traceEvents"], frames)


def report_tasks(events: list[dict[str, Any]], frames: int) -> None:
    thread = next((event["pid"], event["tid"]) for event in events if event["name"] == "FireAnimationFrame")
    own = [event for event in events if (event["pid"], event["tid"]) == thread]
    tasks = [event.get("tdur", 0) / 1000 for event in own if event["name"] == "ThreadControllerImpl::RunTask"]
    print(f"  {sum(tasks) / frames:.1f} CPU ms a frame on the page's thread")
    print("  tasks longer than a frame, in ms:", sorted(round(task) for task in tasks if task > FRAME_MS))


def crowd(paths: list[Path]) -> None:
    def probe(client: httpx2.Client) -> float:
        time.sleep(0.5)
        started = time.clock_gettime(clock)
        client.get(f"/api/scores/{first}/bars/0").raise_for_status()
        return 1000 * (time.clock_gettime(clock) - started)

    def visit(number: int) -> dict[str, Any]:
        with httpx2.Client(base_url=client.base_url, timeout=600, trust_env=False) as own:
            return opened(own, upload(own, f"{number}.pdf", files[number]))

    files = [joined([page]) for page in islice(pages(paths), CLIENTS + 1)]
    minuet = Path(__file__).parents[2] / "examples" / "minuet.abc"
    with server() as (client, clock), ThreadPoolExecutor(CLIENTS) as pool:
        first = opened(client, upload(client, minuet.name, minuet.read_bytes()))["id"]
        print("idle:", spread([probe(client) for _ in range(10)]))
        visits, waits = [pool.submit(visit, number) for number in range(CLIENTS)], []
        while not all(each.done() for each in visits):
            waits.append(probe(client))
        print("while the pages are read:", spread(waits))
        scores = [each.result()["id"] for each in visits if each.result()["bars"]]
        for score in scores:
            client.post(f"/api/scores/{score}/bars/0/corrections", json={"kind": "confirm"}).raise_for_status()
        take = {"file": ("take.mid", client.get(f"/api/scores/{first}/download/mid").content)}
        list(follow(client, client.post(f"/api/scores/{first}/takes", files=take).json()))
        list(follow(client, client.post("/api/questions", json={"question": "What key?", "score": first}).json()))
        stored = [f"/api/scores/{score}" for score in scores] + [f"/api/scores/{first}/takes", "/api/conversations/1"]
        before = [content(client, path) for path in stored]
        client.post("/api/library", files={"files": ("late.pdf", files[-1])}).raise_for_status()
    print(f"{len(scores)} of {CLIENTS} scores read")
    with server() as (client, _):
        same = sum(content(client, path) == old for path, old in zip(stored, before, strict=True))
        print(f"{same} of {len(stored)} corrected scores, takes and conversations are the same after the restart")
        for job in client.get("/api/jobs").json():
            list(follow(client, job))
        print("pieces from the job that the restart cut short:", client.get("/api/library").json()["total"])


def content(client: httpx2.Client, path: str) -> Any:
    data = client.get(path).raise_for_status().json()
    return data | {"version": None} if isinstance(data, dict) else data


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("run", choices=("book", "crowd"))
    parser.add_argument("pdfs", nargs="+", type=Path)
    options = parser.parse_args()
    if not os.environ.get("MUSEAGENT_HOME"):
        parser.error("set MUSEAGENT_HOME to an empty folder")
    {"book": book, "crowd": crowd}[options.run](options.pdfs)
