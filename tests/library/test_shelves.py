import csv
import os
import shutil
from dataclasses import replace

import pytest
from PIL import Image

import museagent
from museagent import sheet
from museagent.api import library as api
from museagent.api.search import hit_picture, search
from museagent.errors import FileError, MuseAgentError
from museagent.formats import read_score
from museagent.library.records import Imported
from museagent.library.walking import walk
from museagent.score import Place
from museagent.store.database import reading


def add(path, **options):
    return api.add_to_library(path, jobs=1, **options)


def titles():
    return [piece.title for piece in api.list_pieces()]


def test_unchanged_moved_copied_and_bad_files(library):
    api.edit_piece(1, {"shelfmark": "M 22"})
    (library / "elise.abc").rename(library / "moved.abc")
    shutil.copy(library / "twinkle.abc", library / "copy.abc")
    (library / "bad.musicxml").write_text("<score")
    (library / "notes.txt").write_text("not music")
    before = {file: file.read_bytes() for file in library.iterdir()}
    report = add(library)
    assert (report.moved, report.duplicates) == ([library / "moved.abc"], [library / "copy.abc"])
    assert (report.unchanged, [failure.path.name for failure in report.failures]) == (2, ["bad.musicxml"])
    assert [hit.path.name for hit in search(shelfmark="m22")] == ["moved.abc"]
    assert {file: file.read_bytes() for file in library.iterdir()} == before
    assert api.remove_from_library([library / "twinkle.abc"]) == 0
    assert api.get_piece(3).path.name == "copy.abc"


def test_a_changed_book_keeps_each_pieces_id_and_edits(folder, tmp_path):
    book, tunes = tmp_path / "book.abc", [file.read_bytes() for file in sorted(folder.iterdir())]
    book.write_bytes(b"\n".join(tunes[1:]))
    add(book)
    api.edit_piece(2, {"title": "Ah, vous dirai-je"})
    book.write_bytes(b"\n".join(tunes))
    assert add(book).updated == [book]
    assert [(piece.id, piece.title[:3]) for piece in api.list_pieces()] == [(3, "Für"), (1, "Der"), (2, "Ah,")]
    assert api.edit_piece(2, {"title": None}).title == "Twinkle"


def test_an_unplugged_drive_deletes_nothing(library):
    library.rename(library.with_name("away"))
    report = add(library)
    assert (len(report.offline), report.failures, len(api.refresh_library(jobs=1).offline)) == (3, [], 3)
    assert search("elise")[0].offline and len(api.list_pieces(offline=True)) == 3
    library.with_name("away").rename(library)
    assert not api.list_pieces(offline=True)


def test_splits_and_merges_survive_a_new_reading(library):
    first, second = api.split_piece(1, bar=5)
    api.edit_piece(second.id, {"title": "Reprise"})
    assert [piece.id for piece in api.list_pieces(missing="title")] == []
    api.refresh_library([1], jobs=1)
    assert [(piece.id, piece.bars) for piece in api.find_pieces(first.path)] == [(1, 5), (second.id, 4)]
    assert [(hit.title, hit.bar) for hit in search(pitch="E4 C5 B4 A4")] == [("Reprise", 3)]
    with pytest.raises(MuseAgentError, match="follow one another"):
        api.merge_pieces([1, 2])
    api.merge_pieces([second.id, 1])
    api.refresh_library([1], jobs=1)
    assert [(hit.piece, hit.bar) for hit in search(pitch="E4 C5 B4 A4")] == [(1, 7)]


def test_removing_leaves_nothing_in_the_indexes(library):
    assert api.remove_from_library(["2", library]) == 3
    with reading() as database:
        database.execute("CREATE VIRTUAL TABLE temp.grams USING fts5vocab (main, library_grams, row)")
        for table in ("temp.grams", "library_vocabulary", "library_items", "library_scores"):
            assert not database.execute(f"SELECT * FROM {table}").fetchall()


def test_the_catalogue_goes_through_a_spreadsheet(library, tmp_path):
    api.edit_piece(1, {"title": '=HYPERLINK("x"), Élise'})
    api.export_catalogue(path := tmp_path / "catalogue.csv")
    with path.open(encoding="utf-8-sig", newline="") as file:
        assert next(csv.DictReader(file))["title"].startswith("'=")
    assert api.import_catalogue(path) == Imported(0, ())
    path.write_text("Path;Year;Tag;Shelf mark;Donor;Notes\ntwinkle.abc;1761;children, easy;007;A. N.;\n\n")
    assert api.import_catalogue(path) == Imported(1, ("Donor",))
    assert api.get_piece(3).fields["shelfmark"] == "007"
    assert [hit.piece for hit in search(tags="children", year="1761")] == [3]
    path.write_text("id,title\n1,Changed\n99,Unknown\n")
    with pytest.raises(FileError, match="row 3"):
        api.import_catalogue(path)
    assert "Changed" not in titles()


def test_a_backup_is_a_whole_library(library, tmp_path, monkeypatch):
    expected = titles()
    api.back_up_library(tmp_path)
    assert api.back_up_library(tmp_path / "new").parent == tmp_path / "new"
    with pytest.raises(FileError, match="exists"):
        api.back_up_library(tmp_path)
    monkeypatch.setenv("MUSEAGENT_HOME", str(tmp_path))
    assert titles() == expected


def test_a_transposed_edition_is_a_duplicate(library):
    text = (library / "elise.abc").read_text(encoding="utf-8")
    (library / "other.abc").write_text(text.replace("K:Am", "K:Am octave=-1").replace("EcB", "EdB"), encoding="utf-8")
    add(library)
    assert [[piece.id for piece in group.pieces] for group in api.find_duplicates()] == [[1, 4]]


def test_pictures_are_pages_if_they_are_numbered_as_pages(tmp_path):
    for name in ("book/page10.png", "book/page2.png", "book/._page2.png", "loose/IMG_01.jpg", "loose/IMG_02.jpg"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    if os.name == "posix":
        (tmp_path / "book/loop").symlink_to(tmp_path)

    def found(grouping):
        return [source.names or source.path.name for source in walk(tmp_path, lambda _: "pages", grouping, [])]

    assert found("auto") == [("page2.png", "page10.png"), "IMG_01.jpg", "IMG_02.jpg"]
    assert (len(found("folder")), len(found("each"))) == (2, 4)


def test_a_hit_on_a_scan_has_its_page_box_and_picture(folder, tmp_path, monkeypatch):
    score = read_score(folder / "twinkle.abc")

    def placed(index, bar):
        place = Place(1, (0.1 + index % 2 * 0.4, 0.2, 0.5 + index % 2 * 0.4, 0.3), 0.4 if index == 3 else 1, index // 2)
        chords = tuple(replace(c, notes=tuple(replace(n, place=place) for n in c.notes)) for c in bar.chords)
        return replace(bar, place=place, chords=chords)

    scanned = replace(score, bars=tuple(placed(*bar) for bar in enumerate(score.bars)))
    monkeypatch.setattr(sheet, "read_pieces", lambda *_, **__: [scanned])
    (book := tmp_path / "book").mkdir()
    for number in (1, 2):
        Image.new("L", (1000, 1000), 250 + number).save(book / f"{number}.png")
    add(book)
    (hit,) = search(pitch="C5 B4 B4 A4 F4 G4")
    assert (hit.path.name, hit.page, hit.bar, hit.last_bar, hit.misread) == ("2.png", 1, 3, 4, True)
    assert hit.box == pytest.approx((0.1, 0.2, 0.9, 0.3), abs=0.001)
    assert hit_picture(hit).size == pytest.approx((840, 140), abs=2)
    assert add(book / "2.png").unchanged == 1
    assert [piece.pages for piece in api.split_piece(1, page=2)] == [((0, 1),), ((1, 1),)]


def test_a_notation_programs_file_is_reported_unless_its_export_is_beside_it(library):
    for name in ("elise.mscz", "new.mscz"):
        (library / name).write_bytes(b"PK")
    (failure,) = add(library).failures
    assert failure.path.name == "new.mscz" and "export MusicXML" in failure.cause


def test_a_title_given_in_the_catalogue_is_the_scores_title(library):
    api.edit_piece(1, {"title": "Reprise"})
    assert museagent.read(api.get_piece(1).path).score.title == "Reprise"
