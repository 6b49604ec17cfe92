"""Kills, full disks, rival processes and odd locales: nothing stored is lost, and each message says what to do."""

import errno
import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from museagent.api import library
from museagent.errors import DISK_FULL, FileError, StoreError
from museagent.files import write_atomically
from museagent.store import cache, database

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX limits, permissions or locales")


def command(*arguments, first=""):
    return [sys.executable, "-c", f"{first}\nfrom museagent.cli import main; main()", *map(str, arguments)]


def run(*arguments, first="", **options):
    return subprocess.run(command(*arguments, first=first), capture_output=True, timeout=120, **options)


def tunes(folder, numbers):
    folder.mkdir(exist_ok=True)
    for number in numbers:
        music = "|".join("".join("CDEFGAB"[(number * bar + step * step) % 7] for step in range(8)) for bar in range(8))
        (folder / f"{number}.abc").write_text(f"X:1\nT:Tune {number}\nM:4/4\nK:C\n{music}|]\n")
    return folder


def is_sound():
    with database.reading() as db:
        return (
            db.execute("PRAGMA integrity_check").fetchone()[0] == "ok"
            and not db.execute("PRAGMA foreign_key_check").fetchall()
        )


def test_a_kill_while_writing_leaves_the_old_file(study):
    old = study.with_name("old.mei")
    old.write_text("old")
    assert run("read", study, "-o", old, first="import os; os.fsync = lambda _: os._exit(9)").returncode == 9
    assert old.read_text() == "old"


def test_a_kill_while_shelving_keeps_the_finished_items(tmp_path):
    folder = tunes(tmp_path / "tunes", range(3))
    dying = (
        "import os; from museagent.store import library_index as index; put = index.put_words\n"
        "index.put_words = lambda db, piece, words: os._exit(9) if piece == 3 else put(db, piece, words)"
    )
    assert run("library", "add", folder, "--jobs", 1, first=dying).returncode == 9
    assert [piece.title for piece in library.list_pieces()] == ["Tune 0", "Tune 1"] and is_sound()
    report = library.add_to_library(folder, jobs=1)
    assert (report.unchanged, len(report.added)) == (2, 1)


def test_two_processes_fill_one_library(tmp_path):
    folder = tunes(tmp_path / "tunes", range(12))
    rivals = [subprocess.Popen(command("library", "add", folder, "--jobs", 1), stdout=subprocess.DEVNULL) for _ in "ab"]
    assert [rival.wait() for rival in rivals] == [0, 0]
    assert sorted(piece.title for piece in library.list_pieces()) == sorted(f"Tune {n}" for n in range(12))
    assert is_sound()


@posix
def test_a_database_that_cannot_grow_keeps_what_it_has(tmp_path):
    folder = tunes(tmp_path / "tunes", range(1))
    library.add_to_library(folder, jobs=1)
    library.edit_piece(1, {"shelfmark": "A 1"})
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, 40_000))"
    done = run("library", "add", tunes(folder, range(1, 4)), "--jobs", 1, first=limit)
    assert done.returncode == 1 and b"free some space" in done.stderr and b"Traceback" not in done.stderr
    assert library.get_piece(1).fields["shelfmark"] == "A 1" and is_sound()
    library.add_to_library(folder, jobs=1)
    assert len(library.list_pieces()) == 4


def test_a_full_disk_stops_a_run_and_blames_no_score(tmp_path, monkeypatch, museagent):
    def full(*_):
        raise StoreError(database.database_path(), DISK_FULL)

    monkeypatch.setattr(cache, "keep", full)
    done = museagent("library", "add", tunes(tmp_path / "tunes", range(3)), "--jobs", 1)
    assert (done.status, done.err) == (1, f"museagent: {database.database_path()}: {DISK_FULL}\n")


def test_a_full_disk_leaves_the_old_file_and_no_other(tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    (tmp_path / "a").write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(FileError, match="free some space"):
        write_atomically(tmp_path / "a", b"new")
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("a", "old")]


@posix
def test_a_private_file_stays_private(tmp_path):
    (tmp_path / "a").touch(0o600)
    write_atomically(tmp_path / "a", b"new")
    assert (tmp_path / "a").stat().st_mode & 0o777 == 0o600


def test_a_locked_database_says_so(monkeypatch):
    monkeypatch.setattr(database, "BUSY_TIMEOUT_S", 0.01)
    with database.transaction(), pytest.raises(FileError, match="try again when it has finished"):
        cache.forget_all()


def test_a_damaged_table_says_what_to_do(study):
    library.add_to_library(study, jobs=1)
    with closing(sqlite3.connect(database.database_path())) as db:
        (page,) = db.execute("SELECT rootpage FROM sqlite_master WHERE name = 'library_pieces'").fetchone()
        (size,) = db.execute("PRAGMA page_size").fetchone()
    with database.database_path().open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(b"\xff" * size)
    with pytest.raises(FileError, match="put a backup in its place"):
        library.list_pieces()


@posix
def test_an_ascii_locale_changes_no_result(study, take):
    ascii_only = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}

    def result(*arguments):
        done = run(*arguments, "--json", env=ascii_only)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    score = study.with_name("Étude.abc")
    score.write_text("".join(line for line in study.read_text().splitlines(True) if not line.startswith("T:")))
    assert "A♯" in result("ask", "What is a major third above F♯?")["answer"]
    graded = result("grade", take.rename(take.with_name("prise é.mid")), "--score", score, "--player", "Zoë")
    assert (graded["player"], graded["piece"]) == ("Zoë", "Étude")
    library.add_to_library(score, jobs=1)
    assert result("library", "edit", 1, "--composer", "Dvořák")
    assert [hit["composer"] for hit in result("search", "dvořák")] == ["Dvořák"]


@pytest.mark.parametrize("words", [(), ("read",), ("library", "add")])
def test_help_imports_nothing_heavy(words):
    report = "import atexit, sys; atexit.register(lambda: print(*sys.modules, file=sys.stderr))"
    done = run(*words, "--help", first=report, text=True)
    assert "Options:" in done.stdout
    assert not {"numpy", "rich", "pydantic", "lxml", "sqlite3"} & set(done.stderr.split())
