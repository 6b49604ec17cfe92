import json
import shutil
import sqlite3
import subprocess
import sys
from dataclasses import dataclass
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from museagent.api import loading
from museagent.errors import FileError
from museagent.formats import read_score
from museagent.score import Pedal, Performance, PlayedNote, Score
from museagent.store import cache, codec, database, lasting

seconds = st.floats(0, 3600)
played = st.builds(PlayedNote, seconds, seconds, st.integers(0, 127), st.integers(0, 127), st.floats(0, 1))
performances = st.builds(
    Performance,
    st.lists(played).map(tuple),
    st.lists(st.builds(Pedal, seconds, seconds)).map(tuple),
    warnings=st.lists(st.sampled_from(["", "é♯", "\ud800"])).map(tuple),
)


@given(performances)
def test_a_performance_survives_storage(performance):
    assert codec.loads(codec.dumps(performance), Performance) == performance


def test_a_score_survives_storage(study):
    score = read_score(study)
    loaded = codec.loads(codec.dumps(score), Score)
    assert loaded == score
    assert isinstance(loaded.bars[5].chords[2].duration, Fraction)


def test_the_layout_follows_fields_and_defaults():
    @dataclass
    class Old:
        size: int = 1

    @dataclass
    class New:
        size: int = 2

    assert codec.layout(Old) != codec.layout(New)


def test_nothing_is_made_twice_until_the_version_changes():
    made = []

    def make():
        made.append(Performance((PlayedNote(len(made), 9, 60),)))
        return made[-1]

    results = [cache.remembered("key", version, Performance, make) for version in ("1", "1", "2")]
    assert results == [made[0], made[0], made[1]]


def test_a_damaged_entry_is_made_again():
    cache.keep("key", "1", Performance, Performance(()))
    with database.transaction() as db:
        db.execute("UPDATE perceptions SET data = x'00ff'")
    assert cache.recall("key", "1", Performance) is None


def test_a_reading_is_found_by_content_not_by_name(study, monkeypatch):
    first = loading.load_score(study)
    moved = study.rename(study.with_name("moved.ABC"))
    with monkeypatch.context() as patch:
        patch.setattr(loading, "_read_score_file", None)
        assert loading.load_score(moved) == first
    moved.write_text(moved.read_text().replace("Evening", "Morning"))
    assert loading.load_score(moved).title == "Morning Study"


def test_a_failed_transaction_changes_nothing():
    cache.keep("key", "1", Performance, Performance(()))
    with pytest.raises(ZeroDivisionError), database.transaction() as db:
        db.execute("DELETE FROM perceptions")
        raise ZeroDivisionError
    assert cache.recall("key", "1", Performance) == Performance(())


@pytest.fixture
def next_version(tmp_path, monkeypatch):
    """A database of today, and the folder of a later schema."""
    cache.keep("key", "1", Performance, Performance(()))
    folder = shutil.copytree(database.SCHEMA_FOLDER, tmp_path / "schema")
    monkeypatch.setattr(database, "SCHEMA_FOLDER", folder)
    (folder / "99").mkdir()
    return folder / "99"


def test_a_migration_keeps_the_data_and_locks_out_older_code(next_version):
    script = next_version / "core.sql"
    script.write_text("-- a note; with a semicolon\nALTER TABLE turns ADD COLUMN mood TEXT DEFAULT 'a;b';")
    assert cache.recall("key", "1", Performance) == Performance(())
    script.unlink()
    with pytest.raises(FileError, match="newer museagent"):
        database.connect()


def test_half_a_migration_is_undone(next_version):
    (next_version / "core.sql").write_text("DROP TABLE perceptions; NOT SQL;")
    with pytest.raises(FileError):
        database.connect()
    with sqlite3.connect(database.database_path()) as db:
        assert db.execute("SELECT count(*) FROM perceptions").fetchone() == (1,)


def test_a_file_that_is_no_database_is_named_and_left_alone():
    database.database_path().write_text("my notes " * 100)
    with pytest.raises(FileError, match=r"museagent\.sqlite"):
        database.connect()
    assert database.database_path().read_text().startswith("my notes")


def test_processes_can_share_a_new_database():
    script = (
        "import sys; from museagent.store import cache\n"
        "for n in range(15): cache.keep(f'{sys.argv[1]}{n}', '1', tuple[int, ...], (n,))"
    )
    processes = [subprocess.Popen([sys.executable, "-c", script, name]) for name in "abc"]
    assert [process.wait() for process in processes] == [0, 0, 0]
    assert cache.forget_all() == 45


def test_a_full_cache_drops_its_oldest_entries(monkeypatch):
    monkeypatch.setattr(cache, "MAX_CACHE_BYTES", 3 * len(codec.dumps((0,), tuple[int, ...])))
    monkeypatch.setattr(cache, "_ENTRIES_BETWEEN_CHECKS", 5)
    for number in range(5):
        cache.keep(str(number), "1", tuple[int, ...], (number,))
    assert [cache.recall(str(number), "1", tuple[int, ...]) for number in range(5)] == [None, None, (2,), (3,), (4,)]


def test_clearing_the_cache_keeps_the_library(museagent, study):
    museagent("library", "add", study)
    before = json.loads(museagent("storage", "--json").out)
    after = json.loads(museagent("storage", "--clear-cache", "--json").out)
    assert [(used["cached"], used["pieces"]) for used in (before, after)] == [(1, 1), (0, 1)]
    assert "Evening" in museagent("search", "evening").out


def test_lasting_data_outlives_changes_to_its_type():
    @dataclass
    class Old:
        name: str
        dropped: int
        length: Fraction

    @dataclass
    class New:
        length: Fraction
        name: str
        added: bool = True

    assert lasting.unpack(lasting.pack(Old("a\udce9", 1, Fraction(1, 3))), New) == New(Fraction(1, 3), "a\udce9")


def test_a_piece_read_for_the_library_is_not_read_again(monkeypatch, study):
    pdf, score = study.with_suffix(".pdf"), read_score(study)
    pdf.write_bytes(b"pages")
    monkeypatch.setattr("museagent.sheet.read_pieces", lambda *_, **__: [score])
    assert loading.load_pieces(pdf) == (score,)
    assert loading.load_score(pdf) == score
