"""What a release stored, every later one opens. `python -m lab.stored_fixture` makes a new release's archive."""

import shutil
from datetime import datetime
from pathlib import Path

import pytest

import museagent
from museagent.agent.conversation import Conversation
from museagent.api import library, takes
from museagent.store import database
from museagent.web import shelf

OPENING = ["D5", "G4", "A4", "B4", "C5"]


@pytest.fixture(params=sorted(Path(__file__).with_name("stored").glob("*.zip")), ids=lambda path: path.stem)
def music(request, tmp_path, monkeypatch):
    """The user's files, which are no longer where the data folder last saw them."""
    shutil.unpack_archive(request.param, tmp_path)
    monkeypatch.setenv("MUSEAGENT_HOME", str(tmp_path / "home"))
    return tmp_path / "music"


def melody(score, index):
    return [str(note.pitch) for chord in score.bars[index].chords if chord.staff == 1 for note in chord.notes]


def test_the_library_is_whole_and_searchable_without_its_files(music):
    written, scanned, heard = library.list_pieces()
    assert [(piece.kind, piece.offline) for piece in (written, scanned, heard)] == [
        (kind, True) for kind in ("score", "pages", "audio")
    ]
    assert (written.fields["shelfmark"], written.key, written.bars, heard.recording_of) == ("Bä 114", "G major", 16, 2)
    assert [melody(library.piece_score(piece), 0) for piece in (1, 2)] == [OPENING] * 2
    hits = {hit.piece: hit for hit in museagent.search(pitch=" ".join(OPENING))}
    assert (hits[1].bar, hits[2].bar, hits[2].page, len(hits[2].box)) == (1, 1, 1, 4)
    assert [hit.piece for hit in museagent.search("first year")] == [1]
    assert {1, 2} & {hit.piece for hit in museagent.identify(music / "take.mid")}


def test_a_moved_file_keeps_its_edits_and_corrections(music):
    assert library.add_to_library(music / "minuet.abc", jobs=1).moved
    assert not library.refresh_library([1], jobs=1).failures
    assert library.get_piece(1).fields["tags"] == "first year"
    (uploaded,) = shelf.every()
    for score in (library.piece_score(1), museagent.read(music / "minuet.abc").score, shelf.score_of(uploaded)):
        assert (score.title, melody(score, 15)) == ("Menuett", ["B4"])


def test_a_take_keeps_its_grading_and_the_teachers_notes(music):
    (take,) = takes.list_takes()
    assert (take.player, take.date) == ("Zoë", datetime(2025, 3, 1, 17, 30))
    assert take.comments == (takes.Comment(3, "E, not E♭"),)
    (slip,) = (finding for finding in take.grading.findings if finding.dismissed)
    assert (slip.kind, slip.bar) == ("wrong", 3)
    assert museagent.grade(music / "take.mid", music / "minuet.abc").comments == take.comments


def test_a_conversation_goes_on(music):
    conversation = Conversation.resume(1, [music / "minuet.abc"])
    assert "F♯5" in conversation.turns[0].reply["answer"]
    assert "G5" in conversation.ask("And in bar 4?").answer


def test_everything_can_be_removed(music):
    assert library.remove_from_library([1, 2, 3]) == 3
    assert not museagent.search(pitch=" ".join(OPENING))
    with database.reading() as db:
        assert db.execute("PRAGMA integrity_check").fetchone()[0] == "ok"
