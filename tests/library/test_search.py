import random
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from museagent.api.library import add_to_library, edit_piece
from museagent.api.search import search
from museagent.bench.search import pitch_name
from museagent.errors import MuseAgentError
from museagent.library import searching
from museagent.library.matching import ERROR, find
from museagent.library.query import EXAMPLES, PATTERNS, Query, QueryError
from museagent.library.syntax import parse_pattern

EXACT = [
    ({"pitch": "E5 D#5 E5 D#5 E5 B4"}, (1, 0, 1)),
    ({"pitch": "e5, E♭5, e5, eb5, e5, b4"}, (1, 0, 1)),
    ({"pitch": "E5 D#5 ? ? E5 B4"}, (1, 0, 1)),
    ({"pitch": "B4 D5 * E4 G#4"}, (1, 1, 1)),
    ({"pitch": "E5 G#4 G#4 G#4 B4 G#4 C#5"}, (2, 5, 1)),  # the top of chords, and across ties
    ({"pitch": "B3 A3 C#4 B3 E3"}, (2, 2, 2)),
    ({"pitch_class": "G G D D E E D"}, (3, 1, 1)),
    ({"pitch_class": "GGDDEED"}, (3, 1, 1)),
    ({"interval": "0 +7 0 +2 0 -2"}, (3, 1, 1)),
    ({"interval": "P1 +P5 P1 +M2 P1 -M2", "spelled": True}, (3, 1, 1)),
    ({"interval": "0 ? 0 +2 0 -2"}, (3, 1, 1)),
    ({"interval": "0 +7 * -2 0 -1 0"}, (3, 1, 1)),
    ({"melody": "4dd 4dd =2 4ee 4ee 2dd"}, (3, 1, 1)),
    ({"melody": "8a 16r 16c 16e 16a 8b"}, (1, 2, 1)),
    ({"melody": "12a 12g# 12f# [2e 8e] 8b"}, (2, 3, 1)),
    ({"melody": "d2d2|e2e2d4"}, (3, 1, 1)),
    ({"melody": "L:1/8 K:E F3G(3AGF"}, (2, 3, 1)),
    ({"rhythm": "4. 8 12 12 12 2~8"}, (2, 3, 1)),
    ({"rhythm": "dotted quarter, eighth, 1/12 1/12"}, (2, 3, 1)),
    ({"rhythm": "4 4 2", "pitch": "A A G"}, (3, 4, 1)),
    ({"degree": "1 1 5 5 6 6 5"}, (3, 1, 1)),
    ({"degree": "5 #4 5 #4 5 2"}, (1, 0, 1)),
    ({"contour": "*RURURD"}, (3, 1, 1)),
    ({"chords": "G Am Em D G"}, (3, 2, None)),
    ({"chords": "ii-vi-V7-I"}, (3, 3, None)),
    ({"clef": "*clefC3"}, (2, 0, 2)),
    ({"meter": "3/4", "composer": "schubret"}, (2, 0, None)),
    ({"key": "a minor"}, (1, 0, None)),
    ({"opus": "op89"}, (2, 0, None)),
    ({"text": "fuer elise"}, (1, 0, None)),
    ({"text": "Bethoven"}, (1, 0, None)),
    ({"text": "how I wonder"}, (3, 3, 1)),
]


def test_each_kind_of_query_finds_its_piece_bar_and_staff(library):
    for query, place in EXACT:
        found = [(hit.piece, hit.bar, hit.staff) for hit in search(**query) if not hit.errors]
        assert found == [place], query


def test_spelling_and_rests_count_when_they_are_asked_for(library):
    assert not search(pitch="E5 Eb5 E5 Eb5", spelled=True)
    assert search(pitch="E5 D#5 E5 D#5", spelled=True)
    assert not search(melody="8a 4r 16c 16e", errors=0)
    assert not search(pitch="E5 D#5 E5", meter="4/4")


def test_any_one_slip_is_forgiven_and_exact_hits_come_first(library):
    tune = ["B4", "D5", "C5", "A4", "C4", "E4", "A4", "B4"]
    for at in range(len(tune)):
        for changed in (
            [*tune[:at], "F#6", *tune[at + 1 :]],
            tune[:at] + tune[at + 1 :],
            [*tune[:at], "F2", *tune[at:]],
        ):
            assert [hit.piece for hit in search(pitch=" ".join(changed))] == [1]
    assert [hit.errors for hit in search(interval="0 +7 0 +3 -1 -2 -2")] == [1]
    (library / "slip.abc").write_text("X:1\nL:1/4\nK:G\nGGdd|efd2|ccBB|")
    add_to_library(library, jobs=1)
    assert [(hit.piece, hit.errors) for hit in search(pitch="G4 D5 D5 E5 F#5 D5 C5")] == [(4, 0), (3, 1)]


def test_a_tune_that_is_not_found_may_differ_in_a_quarter_of_its_notes(library):
    tune = "B4 D5 C#5 A4 C4 F4 A4 B4"
    assert [(hit.piece, hit.errors) for hit in search(pitch=tune)] == [(1, 2)]
    assert search(pitch=tune, errors=1) == search(pitch=tune.replace("D5", "G5")) == []


def test_every_place_and_passages_like_another(library, tmp_path):
    assert [hit.bar for hit in search(pitch="A4 C4 E4 A4", every=True)] == [2, 6]
    (tmp_path / "like.abc").write_text("X:1\nM:4/4\nL:1/4\nK:C\nc4|CCGG|ABG2|FFEE|DEC2|")
    assert [(hit.piece, hit.errors) for hit in search(like=tmp_path / "like.abc", bars=range(2, 6))] == [(3, 2)]


@pytest.mark.parametrize("kind", EXAMPLES)
def test_a_malformed_query_gets_an_example_that_works(kind):
    with pytest.raises(QueryError, match="for example"):
        search(**{kind: "H9 what"})
    assert search(**{kind: EXAMPLES[kind]}) == []


def test_words_are_never_taken_for_index_syntax(library):
    assert [hit.piece for hit in search('"twinkle* (')] == [3]
    assert search("title: NEAR OR") == []
    with pytest.raises(MuseAgentError, match="say what to look for"):
        search("")


@given(st.sampled_from(PATTERNS), st.text("ABCGabgr#-+?*0124./%~[]|: IVmP", max_size=12))
def test_any_text_is_a_pattern_or_an_error_with_an_example(kind, text):
    try:
        assert parse_pattern(Query(**{kind: text})).steps
    except QueryError as error:
        assert EXAMPLES[kind] in str(error)


def test_the_matcher_agrees_with_plain_edit_distance():
    rng = random.Random(0)
    for _ in range(150):
        line, wanted = (rng.choices(range(60, 64), k=count) for count in (25, 7))
        costs = [0] * (len(line) + 1)
        for index, pitch in enumerate(wanted, 1):
            last, costs = costs, [index]
            for at, note in enumerate(line):
                costs.append(min(last[at] + (note != pitch), last[at + 1] + 1, costs[-1] + 1))
        pattern = parse_pattern(Query(pitch=" ".join(map(pitch_name, wanted))))
        matches = find(pattern, {"pitch": bytes([*line, 0])}, 2)
        assert matches.cost.min(initial=3 * ERROR) // ERROR == min(*costs, 3)


@pytest.mark.parametrize("errors", [0, 1, 2])
def test_looking_only_near_intact_blocks_loses_no_match(errors):
    rng = random.Random(errors)
    for _ in range(40):
        line = {"pitch": bytes([*rng.choices((0, 60, 61, 62), (1, 9, 9, 9), k=200), 0])}
        steps = rng.choices(["-1", "0", "+1"], k=6)
        for query in (Query(interval=" ".join(steps)), Query(contour="".join(rng.choices("UDR", k=6)))):
            pattern = parse_pattern(query)
            found = find(pattern, line, errors)
            with mock.patch("museagent.library.matching.Pattern.has_gaps", True):
                assert [column.tolist() for column in found] == [c.tolist() for c in find(pattern, line, errors)]


def test_a_folder_names_the_composer_of_a_piece_that_prints_none(tmp_path):
    (folder := tmp_path / "Haydn").mkdir()
    (folder / "a.abc").write_text("X:1\nT:Adagio\nK:C\nCDEF|", encoding="utf-8")
    (folder / "b.abc").write_text("X:1\nT:Rondo\nC:Mozart\nK:C\nGABc|", encoding="utf-8")
    add_to_library(folder, jobs=1)
    assert [(hit.title, hit.composer) for hit in search(composer="haydn")] == [("Adagio", "")]


def test_a_range_of_years(library):
    for piece, year in enumerate(("1810", "c. 1827", "1761"), 1):
        edit_piece(piece, {"year": year})
    assert [hit.piece for hit in search(year="1810-1830")] == [1, 2]
    assert [hit.piece for hit in search(year="1000 to 1809")] == [3]


def test_short_pieces_are_searched_first_for_a_hit_with_an_error(folder, monkeypatch):
    decoy = "GGdd|eedA|Cdee|dccB|" * 8
    (folder / "a-long.abc").write_text(f"X:1\nM:4/4\nL:1/4\nK:G\n{decoy}\n", encoding="utf-8")
    add_to_library(folder, jobs=1)
    monkeypatch.setattr(searching, "_SHORT_FIRST", (range(100), range(100, 1000)))
    monkeypatch.setattr(searching, "NEAR_NOTES", 0)
    monkeypatch.setattr(searching, "_BATCH_NOTES", 0)
    assert [hit.title for hit in search(pitch="G4 G4 D5 D5 E5 E5 D5 C5 C5 C5")] == ["Twinkle"]
