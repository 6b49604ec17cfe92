"""The catalogue as CSV, to be edited in a spreadsheet and brought back."""

import csv
import io
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path

from museagent.errors import FileError, MuseAgentError
from museagent.files import as_text, naming
from museagent.library import catalogue
from museagent.library.records import FIELDS, Imported, Piece
from museagent.store.library import Database

MAX_CSV_BYTES = 200 * 10**6

_COLUMNS = ("id", "path", "page", *FIELDS, "key", "meter", "difficulty", "bars", "doubtful_bars")
_ROWS_ABOVE = 10  # the headings, at most
_FORMULA = ("=", "+", "-", "@", "'")  # a cell that starts so is written behind an apostrophe


def csv_bytes(pieces: Iterable[Piece]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(_COLUMNS)
    for piece in pieces:
        fields = ("'" + value if value.startswith(_FORMULA) else value for value in piece.fields.values())
        facts = piece.key, piece.meter and f"'{piece.meter}", piece.difficulty, piece.bars, piece.doubtful_bars
        writer.writerow((piece.id, as_text(str(piece.path)), _first_page(piece), *fields, *facts))
    return text.getvalue().encode("utf-8-sig", "replace")


def import_csv(database: Database, path: Path, pieces: Sequence[Piece]) -> Imported:
    """Take each value that differs from the catalogue's as the user's."""
    by_id = {str(piece.id): piece for piece in pieces}
    by_path = defaultdict(list)
    for piece in pieces:
        for name in set(map(catalogue.tidy, (piece.path.name, str(piece.path), *map(str, piece.copies)))):
            by_path[name].append(piece)
    changed, rows = 0, _rows(path)
    for line, row in rows:
        name = row.get("path", "")
        named = by_path.get(name) or by_path.get(catalogue.tidy(os.path.normpath(path.parent.resolve() / name)), [])
        try:
            piece = _meant(by_id.get(row.get("id", "")), named, row.get("page", ""))
            values = {field: _unguarded(row[field]) for field in FIELDS if field in row}
            if edits := {field: value for field, value in values.items() if value != piece.fields[field]}:
                catalogue.edit(database, piece.id, edits)
                changed += 1
        except MuseAgentError as error:
            raise FileError(path, f"row {line}: {error}; nothing was imported") from None
    ignored = (name for _, row in rows for name, value in row.items() if name and value and name not in _COLUMNS)
    return Imported(changed, tuple(dict.fromkeys(ignored)))


def _meant(numbered: Piece | None, named: Sequence[Piece], page: str) -> Piece:
    """The path wins over the id, which may be that of another library."""
    if numbered and (not named or numbered in named):
        return numbered
    fitting = [piece for piece in named if len(named) == 1 or page == _first_page(piece)]
    if len(fitting) != 1:
        raise MuseAgentError("several pieces have this path; give the id" if named else "no piece has this id or path")
    return fitting[0]


def _rows(path: Path) -> list[tuple[int, dict[str, str]]]:
    """The rows below the headings, which may themselves stand below a title."""
    with naming(path):
        if path.stat().st_size > MAX_CSV_BYTES:
            raise FileError(path, f"larger than {MAX_CSV_BYTES // 10**6} MB")
        data = path.read_bytes()
    try:
        text = data.decode("utf-8-sig")
        for delimiter in ",;\t":
            table = enumerate(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter), 1)
            for _, cells in islice(table, _ROWS_ABOVE + 1):
                headings = list(map(_column, cells))
                if {"id", "path"} & set(headings) and set(FIELDS) & set(headings):
                    return [(line, _row(headings, cells)) for line, cells in table if "".join(cells).strip()]
    except UnicodeDecodeError as error:
        raise FileError(path, 'not CSV in UTF-8; in the spreadsheet, save it as "CSV UTF-8"') from error
    except csv.Error as error:
        raise FileError(path, f"not a table that can be read ({error}); look for an unclosed quotation mark") from error
    raise FileError(path, f"a row at the top must name the columns: id or path, and any of {', '.join(FIELDS)}")


def _column(heading: str) -> str:
    """However it is spaced, and in the singular or the plural. An unknown heading stays as it is."""
    letters = re.sub(r"[\W_]|s$", "", heading.strip().lower())
    return next((name for name in _COLUMNS if re.sub("_|s$", "", name) == letters), heading.strip())


def _row(headings: Sequence[str], cells: Sequence[str]) -> dict[str, str]:
    row = dict(zip(headings, map(catalogue.tidy, cells), strict=False))
    return row | {
        name: row[name].removesuffix(".0") for name in ("id", "page", "year", "opus", "movement") if name in row
    }


def _first_page(piece: Piece) -> str:
    return str(sum(piece.pages[0])) if piece.pages else ""


def _unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(_FORMULA) else cell
