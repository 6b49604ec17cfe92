"""Writing a graded take to a file: an HTML report, JSON or a match file."""

import json
from collections.abc import Iterable
from pathlib import Path

from museagent.api.loading import AnyPath, load_score
from museagent.api.takes import Take, take_json
from museagent.errors import FileError
from museagent.files import write_atomically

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
    try:
        write_atomically(target, text.encode("utf-8"))
    except OSError as error:
        raise FileError(path, (error.strerror or "cannot be written").lower()) from error


def report_html(take: Take) -> str:
    """One page that needs no other file: what to practise, the score coloured by mistake, and the tempo curve."""
    from museagent.api.takes import history
    from museagent.practice.report import Heading, render_report

    score = load_score(take.sources.score, pages=take.sources.pages)
    heading = Heading(take.piece, take.player, take.date, take.sources.recording.name)
    comments = {comment.bar: comment.text for comment in take.comments}
    return render_report(score, take.grading, heading, comments=comments, trouble=history(take).trouble)


def _match(take: Take) -> str:
    from museagent.practice.match_file import match_text

    score = load_score(take.sources.score, pages=take.sources.pages)
    names = {"score_name": take.sources.score[0].name, "take_name": take.sources.recording.name}
    return match_text(score, take.grading, piece=take.piece, player=take.player, **names)
