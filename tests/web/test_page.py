"""The five flows, in Chromium."""

import re
import threading
from dataclasses import replace
from pathlib import Path

import numpy as np
import pypdfium2
import pytest
from PIL import Image

from museagent import audio, formats, sheet
from museagent.api import stand
from museagent.api.loading import load_performance, load_score
from museagent.api.takes import list_takes
from museagent.score import Place

expect = pytest.importorskip("playwright.sync_api").expect


def open_score(page, path, tab):
    page.set_input_files("#files", path)
    page.wait_for_selector("#stage .bar")
    page.get_by_role("link", name=tab, exact=True).press("Enter")
    expect(page.locator("nav [aria-current]")).to_have_text(tab)


def drop(page, path):
    """As from a file manager."""
    device = page.context.new_cdp_session(page)
    data = {"items": [], "files": [str(path)], "dragOperationsMask": 1}
    for kind in ("dragEnter", "dragOver", "drop"):
        device.send("Input.dispatchDragEvent", {"type": kind, "x": 300, "y": 300, "data": data})


def test_read(page, tmp_path):
    open_score(page, Path(__file__).parents[2] / "examples" / "minuet.pdf", "Read")
    page.locator(".scan [data-bar='1']").click()
    expect(page.locator(".engraved .selected")).to_have_attribute("data-bar", "1")

    page.get_by_label("Loop").check()
    page.locator("#stage").press("Space")
    expect(page.locator(".scan .playing")).to_have_attribute("data-bar", "1")
    page.get_by_role("button", name="Stop").click()
    expect(page.locator(".playing")).to_have_count(0)

    def downloaded():
        page.get_by_role("button", name="Save and print").click()
        with page.expect_download() as download:
            page.get_by_role("link", name="MIDI", exact=True).click()
        download.value.save_as(tmp_path / "saved.mid")
        return sorted(note.pitch for note in formats.read_performance(tmp_path / "saved.mid").notes)

    written = downloaded()
    page.get_by_label("Transpose").select_option("2")
    expect(page.locator("#print")).to_have_attribute("href", re.compile("semitones=2"))
    assert written
    assert downloaded() == [pitch + 2 for pitch in written]


def test_pages_arrive_while_a_pdf_is_read(page, minuet, tmp_path, monkeypatch):
    def read_pages(_, *, progress, preview, **__):
        readings.append(score)
        preview(replace(score, bars=bars[:4]))
        progress(1, 2)
        assert second_page.wait(240)
        return replace(score, bars=bars)

    score, second_page, readings = formats.read_score(minuet), threading.Event(), []
    places = [Place(1 + at // 4, (at % 4 / 4, 0.1, (at % 4 + 1) / 4, 0.2)) for at in range(8)]
    bars = tuple(replace(bar, place=place) for bar, place in zip(score.bars, places, strict=True))
    monkeypatch.setattr(sheet, "read_pages", read_pages)
    blank = Image.new("L", (210, 150), 255)
    blank.save(tmp_path / "two.pdf", save_all=True, append_images=[blank])
    try:
        drop(page, tmp_path / "two.pdf")
        expect(page.locator(".engraved .bar")).to_have_count(4)
        page.reload()
        expect(page.locator(".engraved .bar")).to_have_count(4)
        expect(page.locator("[data-waiting]")).to_have_attribute("data-waiting", "Page 2 is being read…")
        expect(page.get_by_role("button", name="Save and print")).to_be_disabled()
    finally:
        second_page.set()
    expect(page.locator(".engraved .bar")).to_have_count(8)
    expect(page.locator("[data-waiting]")).to_have_count(0)
    assert len(readings) == 1


def test_a_range_by_dragging_and_by_touch(page, minuet):
    def tap(selector):
        page.locator(selector).hover(trial=True)
        box = page.locator(selector).bounding_box()
        middle = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
        for kind, points in (("touchStart", [middle]), ("touchEnd", [])):
            device.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    open_score(page, minuet, "Read")
    page.locator("[data-bar='0']").hover()
    page.mouse.down()
    page.locator("[data-bar='2']").hover()
    expect(page.locator(".bar.selected")).to_have_count(3)
    page.mouse.up()
    expect(page.locator("#chosen-bars")).to_have_text("Bars 1–3")

    device = page.context.new_cdp_session(page)
    device.send("Emulation.setTouchEmulationEnabled", {"enabled": True})
    tap("[data-bar='3']")
    expect(page.locator("#chosen-bars")).to_have_text("Bar 4")
    tap("#extend")
    expect(page.locator("#extend")).to_have_text("Tap the last bar")
    tap("[data-bar='5']")
    expect(page.locator("#chosen-bars")).to_have_text("Bars 4–6")


def test_correct_by_keyboard(page, minuet):
    open_score(page, minuet, "Correct")
    chosen = page.locator("#items [aria-selected=true]")
    expect(chosen).to_have_text("D5 quarter")
    page.locator("#stage").press("ArrowRight")
    for key in ("Enter", "ArrowRight", "ArrowUp", "#", "4"):
        page.keyboard.press(key)
    expect(chosen).to_have_text("A♯4 eighth")
    expect(page.locator("#doubts")).to_contain_text("2.5 quarter notes")
    page.keyboard.press("Control+z")
    expect(chosen).to_have_text("A♯4 quarter")
    assert str(load_score(minuet).bars[1].chords[1].notes[0].pitch) == "A♯4"
    for key in ("ArrowDown", "t"):
        page.keyboard.press(key)
    expect(chosen).to_have_text("G4 quarter tied")
    for key in ("ArrowLeft", "u"):
        page.keyboard.press(key)
    expect(chosen).to_have_text("D5 triplet quarter")

    page.get_by_role("combobox", name="Key").select_option("2")
    page.locator(".engraved [data-bar='2']").click()
    expect(page.locator("#items")).to_contain_text("C♯5 eighth")


def test_a_score_is_opened_played_and_printed_by_tab_and_enter(page, minuet):
    def press(name):
        for _ in range(40):
            page.keyboard.press("Tab")
            if page.evaluate("document.activeElement.textContent") == name:
                return page.keyboard.press("Enter")
        pytest.fail(f"Tab does not reach {name}")

    with page.expect_file_chooser() as chooser:
        press("Choose files")
    chooser.value.set_files(minuet)
    page.wait_for_selector("#stage .bar")
    for key in ("ArrowRight", "Shift+ArrowRight", "Space"):
        page.keyboard.press(key)
    expect(page.locator("#chosen-bars")).to_have_text("Bars 1–2")
    page.wait_for_selector(".playing")
    press("Save and print")
    with page.context.expect_event("response", lambda response: "download/pdf" in response.url) as printed:
        press("Print (opens a PDF)")
    assert (printed.value.status, printed.value.headers["content-type"]) == (200, "application/pdf")


def test_ask(page, minuet):
    minuet.write_text(minuet.read_text().replace("Little Minuet", "<img src=x>"))
    open_score(page, minuet, "Ask")
    expect(page.locator("#title")).to_have_text("<img src=x>")
    page.locator("[data-bar='3']").click()
    page.get_by_label("Question").fill("What is the highest note in this bar?")
    page.keyboard.press("Enter")
    expect(page.locator(".answer")).to_contain_text("G5")
    expect(page.locator(".bar.evidence")).to_have_text("bar 4")

    page.reload()
    page.wait_for_selector("#stage .bar")
    page.locator("#conversations").select_option(label="What is the highest note in this bar?")
    expect(page.locator(".answer")).to_contain_text("G5")
    expect(page.locator(".bar.evidence")).to_have_text("bar 4")


def test_practise(page, minuet, take):
    open_score(page, minuet, "Practise")
    page.get_by_label("Player").fill("Pupil")
    drop(page, take)
    expect(page.locator("#stage .mark.wrong")).to_have_text("F4")
    expect(page.get_by_role("img", name="Tempo by bar")).to_be_visible()
    page.locator(".bar[data-bar='1']").click()
    page.wait_for_selector(".playing")

    page.get_by_label("Comment", exact=True).fill("Lighter <here>")
    page.keyboard.press("Enter")
    expect(page.locator("#take")).to_contain_text("Bar 2Lighter <here>")
    page.evaluate("window.print = () => { document.title = 'printed' }; 0")
    page.get_by_role("button", name="Print a practice sheet").click()
    expect(page).to_have_title("printed")
    (printed,) = pypdfium2.PdfDocument(page.pdf())
    assert all(words in printed.get_textpage().get_text_bounded() for words in ("Bar 7", "Lighter <here>"))

    page.locator("#take .error").get_by_role("button", name="Dismiss").click()
    expect(page.locator("#stage .mark.wrong")).to_have_count(0)
    expect(page.locator("#progress li")).to_contain_text("0 errors")


def test_recording_by_microphone(page, minuet, playing):
    """The fake device plays the minuet, and the real engine listens to what the page sent."""
    open_score(page, minuet, "Practise")
    page.evaluate("""() => {
        const real = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
        navigator.mediaDevices.getUserMedia = async (wanted) => {
            const stream = await real(wanted);
            window.heard = stream.getAudioTracks()[0].getSettings();
            return stream;
        };
    }""")
    page.get_by_role("button", name="Record").click()
    expect(page.locator("#recording-state")).to_have_text(re.compile(r"0:(09|[1-5])|[1-9]:"))
    page.keyboard.press("Enter")
    expect(page.locator("#progress li")).to_have_count(1)
    (take,) = list_takes()
    sound = audio.decode(take.sources.recording, sample_rate=16_000)
    loudest_hz = abs(np.fft.rfft(sound)).argmax() * 16_000 / len(sound)
    assert round(69 + 12 * np.log2(loudest_hz / 440)) % 12 in {note.pitch % 12 for note in playing.notes}
    assert len(take.grading.notes) == len(load_performance(take.sources.recording).notes) > 0
    expect(page.locator(".bar.right, .bar.wrong, .bar.unsure").first).to_be_visible()
    assert page.evaluate("[heard.echoCancellation, heard.noiseSuppression, heard.autoGainControl]") == [False] * 3
    page.get_by_role("button", name="Play the take").click()
    page.wait_for_selector(".playing")


def test_recording_by_midi_keyboard(page, minuet, playing, take):
    open_score(page, minuet, "Practise")
    page.set_input_files("#take-file", take)
    expect(page.locator("#progress li")).to_have_count(1)
    page.evaluate("""() => {
        window.piano = {};
        navigator.requestMIDIAccess = async () => ({inputs: new Map([["piano", window.piano]])});
    }""")
    page.get_by_role("button", name="MIDI keyboard").click()
    page.wait_for_selector("#recording")
    ends = [(time, note.pitch, force) for note in playing.notes for time, force in ((note.onset, 70), (note.offset, 0))]
    page.evaluate(
        """(ends) => {
            const now = performance.now();
            for (const [time, ...key] of ends) piano.onmidimessage({data: [144, ...key], timeStamp: now + 1000 * time});
        }""",
        sorted(ends),
    )
    page.get_by_role("button", name="Stop and grade").click()
    expect(page.locator("#progress li")).to_contain_text(["1 error", "1 error"])
    expect(page.get_by_role("img", name="Overall score by take")).to_be_visible()


def test_library(page, minuet):
    page.get_by_role("link", name="Library").click()
    page.set_input_files("#pieces", minuet)
    expect(page.locator("#results h2")).to_have_text("Little Minuet")
    page.get_by_label("Words").fill("nocturne")
    page.keyboard.press("Enter")
    expect(page.locator("#found")).to_have_text("Nothing was found.")

    page.get_by_label("Words").clear()
    for key in ("E5", "F#5", "G5", "G4"):
        page.get_by_role("button", name=key, exact=True).click()
    page.get_by_role("button", name="Search").click()
    expect(page.get_by_role("img", name="Bars 3–4")).not_to_have_js_property("naturalWidth", 0)
    page.locator("#results").get_by_role("button", name="Play").click()
    page.locator("#results").get_by_role("button", name="Open").click()
    expect(page.locator("#chosen-bars")).to_have_text("Bars 3–4")


def test_a_long_score_draws_only_the_pages_in_sight(page, tmp_path, monkeypatch):
    monkeypatch.setattr(stand, "SHEET_BARS", 4)
    (tmp_path / "long.abc").write_text("X:1\nM:4/4\nL:1/1\nK:C\n" + "C|E|G|c|\n" * 100)
    open_score(page, tmp_path / "long.abc", "Read")
    expect(page.locator(".sheet")).to_have_count(100)
    page.locator("#stage").press("End")
    expect(page.locator("[data-bar='399']")).to_be_in_viewport()
    assert page.locator("#stage img").count() < 25


def test_a_tablet_gets_https_and_the_microphone(serve, tab):
    (url, _) = serve(lan=True, address="127.0.0.1", names=["piano.test"]).lan_urls
    tab.goto(url)
    expect(tab.locator("#welcome")).to_be_visible()
    assert re.fullmatch(r"https://piano\.test:\d+/", tab.url)
    assert tab.evaluate("navigator.mediaDevices.getUserMedia({audio: true}).then((stream) => stream.active)")
