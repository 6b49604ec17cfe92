"""Writing a graded take to a file: an HTML report, JSON or a match file."""

import io
import json
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from museagent.api.loading import AnyPath, load_score
from museagent.api.takes import Take, history, take_json
from museagent.errors import FileError
from museagent.files import write_atomically
from museagent.score import Score

if TYPE_CHECKING:
    from museagent.practice.report import ScannedPage

SCAN_PIXELS = 2000  # along the longer side of a page in a report
REPORT_SUFFIXES = (".html", ".htm", ".json", ".match")


def check_report_paths(paths: Iterable[AnyPath]) -> None:
    """Refuse, before any long work, a report that could not be written."""
    for path in map(Path, paths):
        if path.suffix.lower() not in REPORT_SUFFIXES:
            raise FileError(path, "a report's name must end in .html, .json or .match")
        if not path.parent.is_dir():
            raise FileError(path, "its folder does not exist")


def write_report(take: Take, path: AnyPath) -> None:
    """The suffix names the format. HTML and match files need the score to be where it was."""
    check_report_paths([path])
    target = Path(path)
    if target.suffix.lower() == ".json":
        text = json.dumps(take_json(take), indent=2) + "\n"
    else:
        text = _match(take) if target.suffix.lower() == ".match" else report_html(take)
    write_atomically(target, text.encode("utf-8"))


def report_html(take: Take) -> str:
    """One page that needs no other file: what to practise, the score coloured by mistake, and the tempo curve."""

    from museagent.practice.report import Heading, render_report

    score = _score_of(take)
    heading = Heading(take.piece, take.player, take.date, take.sources.recording.name)
    comments = {comment.bar: comment.text for comment in take.comments}
    scans, trouble = _scans(take, score), history(take).trouble
    return render_report(score, take.grading, heading, scans=scans, comments=comments, trouble=trouble)


def _scans(take: Take, score: Score) -> list["ScannedPage"]:
    """The pages that were played from, if the score was read from pages."""
    from museagent.practice.report import ScannedPage

    places = [score.bars[bar.bar_index].place for bar in take.grading.bars]
    scans = []
    for file, page in sorted({(place.file, place.page) for place in places if place}):
        from museagent.sheet import page_image

        picture, jpeg = page_image(take.sources.score[file], page).convert("L"), io.BytesIO()
        picture.thumbnail((SCAN_PIXELS, SCAN_PIXELS))
        picture.save(jpeg, "JPEG", quality=70)
        scans.append(ScannedPage(file, page, jpeg.getvalue(), *picture.size))
    return scans


def _score_of(take: Take) -> Score:
    score = load_score(take.sources.score, pages=take.sources.pages)
    if any(
        bar.bar_index >= len(score.bars) or score.bars[bar.bar_index].number != bar.bar for bar in take.grading.bars
    ):
        raise FileError(take.sources.score[0], "the score has changed since this take was graded; grade it again")
    return score


def _match(take: Take) -> str:
    from museagent.practice.match_file import match_text

    score = _score_of(take)
    names = {"score_name": take.sources.score[0].name, "take_name": take.sources.recording.name}
    return match_text(score, take.grading, piece=take.piece, player=take.player, **names)
