"""Answering a query: the index proposes pieces, the matcher checks them, and the best are located."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from sqlite3 import Row

import numpy as np

from museagent.errors import MuseAgentError
from museagent.library import grams, words
from museagent.library.filters import filter_of, sign_words
from museagent.library.hits import Locator
from museagent.library.matching import ERROR, Matches, Pattern, distinct, find
from museagent.library.query import Query
from museagent.library.records import Hit
from museagent.library.syntax import parse_pattern
from museagent.store import library_index
from museagent.store.library import Database
from museagent.store.library_index import Filter

MAX_ERRORS = 8
MAX_HITS = 10_000
RANKED_NOTES = 400_000  # once there are enough hits, no more than this is searched for better ones
NEAR_NOTES = 8_000_000  # searched for hits with errors, whether or not there are enough

_BATCH_NOTES = 200_000
_VOTED_PIECES = 80
_SHORT_FIRST = range(4000), range(4000, 2**62)  # notes; a long piece has nearly any few grams by chance

# Once a large block has been freed, glibc keeps freed memory. Until then each batch's arrays are handed back to the
# system and faulted in again, which is half of a long search.
np.empty(2**23, np.uint8)


@dataclass(frozen=True, slots=True)
class _Found:
    piece: int
    matches: Matches  # with positions counted within the piece
    rank: tuple[float, ...]


def search(database: Database, query: Query, pattern: Pattern | None = None) -> list[Hit]:
    """Hits, the best first. `pattern` is used in place of the query's own."""
    if not 0 < query.limit <= MAX_HITS:
        raise MuseAgentError(f"--limit must be from 1 to {MAX_HITS:,}")
    pattern = pattern or parse_pattern(query)
    only = filter_of(database, query)
    has_words = bool(words.split_words(query.text or ""))
    if pattern and has_words:
        wanted = words.expression(words.spellings(database, query.text or "", loose=False))
        only = replace(only, words=" AND ".join(filter(None, (only.words, wanted))))
    if pattern:
        hits = _by_pattern(database, query, pattern, only)
    elif has_words or query.fields.get("lyrics"):
        hits = _by_words(database, query, only)
    elif only != Filter():
        hits = _by_filter(database, query, only)
    else:
        raise MuseAgentError('say what to look for: words, or notes such as --pitch "E5 D#5 E5 D#5 E5 B4"')
    return list(islice(hits, query.limit))


def _by_filter(database: Database, query: Query, only: Filter) -> Iterator[Hit]:
    wanted = next(iter(sign_words(query)), [])
    for row in library_index.candidates(database, [], "", only):
        locator = Locator(database, row["piece"])
        assert locator.layout
        places = [(bar, staff) for word, bar, staff in locator.layout.signs if word in wanted] or [(0, 0)]
        for bar, staff in places if query.every else places[:1]:
            yield locator.at_bars(bar, bar, staff, occurrences=len(places))


def _by_words(database: Database, query: Query, only: Filter) -> Iterator[Hit]:
    """The words as a phrase, then in any order, then in looser spellings."""
    text = query.text or query.fields["lyrics"]
    seen = set()
    for expression, spellings in _word_expressions(database, text):
        for piece in library_index.pieces_by_words(database, expression, only):
            if piece not in seen:
                seen.add(piece)
                yield _at_words(Locator(database, piece), spellings, in_heading=bool(query.text))


def _word_expressions(database: Database, text: str) -> Iterator[tuple[str, list[list[str]]]]:
    if typed := words.split_words(text):
        spellings = words.spellings(database, text, loose=False)
        yield '"' + " ".join(typed) + '"', spellings
        yield words.expression(spellings), spellings
        spellings = words.spellings(database, text, loose=True)
        yield words.expression(spellings), spellings


def _at_words(locator: Locator, spellings: Sequence[Sequence[str]], *, in_heading: bool) -> Hit:
    """The start of the piece if its catalogue entry has the words, else where most of them are sung."""
    heading = set(words.split_words(" ".join(locator.piece.fields.values()))) if in_heading else set()
    if not locator.layout or all(heading.intersection(word) for word in spellings):
        return locator.at_bars(0, 0)
    lyrics = locator.layout.lyrics
    sung = [at for at, (text, _, _) in enumerate(lyrics) if any(text in word for word in spellings)]
    if not sung:
        return locator.at_bars(0, 0)
    near = max(([at for at in sung if 0 <= at - start <= len(spellings)] for start in sung), key=len)
    return locator.at_bars(lyrics[near[0]][1], lyrics[near[-1]][1], lyrics[near[0]][2])


def _by_pattern(database: Database, query: Query, pattern: Pattern, only: Filter) -> Iterator[Hit]:
    length = len(pattern.steps)
    errors = int(length >= 5) if query.errors is None else query.errors
    if not 0 <= errors <= (most := min(MAX_ERRORS, (length - 1) // 2)):
        raise MuseAgentError(f"--errors must be from 0 to {most} for a pattern of this length")
    found: dict[int, _Found] = {}
    for allowed in sorted({0, min(errors, 1), errors}):
        if len(found) < query.limit:
            found |= _pass(database, pattern, only, allowed, query.limit)
    if not found and query.errors is None and (query.pitch or query.melody) and length // 4 > errors:
        found = _pass(database, pattern, only, min(length // 4, MAX_ERRORS), query.limit)
    places: list[tuple[int, ...]] = []
    for one in sorted(found.values(), key=lambda one: one.rank)[: query.limit]:
        matches = distinct(one.matches)
        count = int(np.sum(matches.cost // ERROR == matches.cost[0] // ERROR))
        places += islice(
            ((one.piece, count, *match) for match in zip(*matches, strict=True)), MAX_HITS if query.every else 1
        )
    locators: dict[int, Locator] = {}
    for piece, count, first, last, cost in sorted(places, key=lambda place: place[-1] // ERROR):
        locator = locators.get(piece) or locators.setdefault(piece, Locator(database, piece))
        locate = locator.at_chords if pattern.is_harmonic else locator.at_notes
        misread = bool(cost and not cost % ERROR)
        yield locate(first, last, errors=int(cost // ERROR), misread=misread, occurrences=count)


def _pass(database: Database, pattern: Pattern, only: Filter, errors: int, enough: int) -> dict[int, _Found]:
    """The pieces that match with so many errors or fewer."""
    expression = grams.near_expression(pattern.runs) if errors else grams.exact_expression(pattern.runs)
    if errors > 1:
        expression = ""
        held = [word for family, run in pattern.runs for word in family.words(run)]
        if only.pieces is None and held and library_index.track_count(database) > _VOTED_PIECES:
            only = replace(only, pieces=tuple(grams.most_alike(database, held, _VOTED_PIECES)))
    columns = pattern.columns + ["doubt"] * bool(errors and not pattern.is_harmonic)
    found: dict[int, _Found] = {}
    searched = 0
    proposed = partial(library_index.candidates, database, ["tune_size", *columns], expression, only)
    rows = (row for sizes in _SHORT_FIRST for row in proposed(sizes=sizes)) if errors else proposed()
    for batch in _batches(rows, columns[0]):
        joined = {column: b"".join(row[column] for row in batch) for column in columns}
        found |= {one.piece: one for one in _per_piece(batch, find(pattern, joined, errors), pattern)}
        searched += len(joined[columns[0]])
        if (len(found) >= enough and searched > RANKED_NOTES) or (errors and searched > NEAR_NOTES):
            break
    return found


def _batches(rows: Iterable[Row], column: str) -> Iterator[list[Row]]:
    batch, size = [], 0
    for row in rows:
        batch.append(row)
        size += len(row[column])
        if size > _BATCH_NOTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _per_piece(batch: Sequence[Row], matches: Matches, pattern: Pattern) -> Iterator[_Found]:
    """Fewer errors rank first; then the piece of which the pattern is more characteristic."""
    if not len(matches.last):
        return
    column = pattern.columns[0]
    sizes, tune_sizes = np.array([(len(row[column]), row["tune_size"]) for row in batch]).T
    starts = np.cumsum(sizes) - sizes
    counts = np.diff(np.searchsorted(matches.last, starts), append=len(matches.last))
    held = np.flatnonzero(counts)
    counts, owners = counts[held], np.repeat(held, counts[held])
    edges = np.cumsum(counts) - counts
    own = Matches(matches.first - starts[owners], matches.last - starts[owners], matches.cost)
    costs = np.minimum.reduceat(own.cost, edges)
    best = own.cost == np.repeat(costs, counts)
    in_tune = (own.first < tune_sizes[owners]) & (not pattern.is_harmonic)
    opens = np.logical_or.reduceat(best & (own.first < 2), edges)
    weights = (np.add.reduceat(best * (1 + 5 * in_tune), edges) / (sizes[held] + 200)) ** 0.7 * (1 + 2 * opens)
    for index, edge, count, cost, weight in zip(
        *(a.tolist() for a in (held, edges, counts, costs, weights)), strict=True
    ):
        piece = batch[index]["piece"]
        yield _Found(piece, own.chosen(slice(edge, edge + count)), (cost // ERROR, cost % ERROR, -weight, piece))
