"""Which notes and bars of the score get which colour and label."""

from dataclasses import dataclass, field

from museagent.practice.attempts import pickup_before
from museagent.practice.results import Finding, Grading
from museagent.practice.tally import describe
from museagent.score import Score

STYLES = {"wrong": "wrong", "missing": "missing", "extra": "extra", "rhythm": "rhythm", "hesitation": "rhythm"}


@dataclass(frozen=True, slots=True)
class NoteMark:
    style: str  # a class in the report's style sheet
    label: str
    tip: str
    ringed: bool  # False where the note only shows the place


@dataclass(slots=True)
class Markup:
    notes: dict[str, list[NoteMark]] = field(default_factory=dict)  # by note id
    bars: dict[int, str] = field(default_factory=dict)  # styles by bar index, for every bar that was played or assigned


def mark_up(score: Score, grading: Grading) -> Markup:
    markup = Markup()
    for status in ("not assigned", "right", "unsure", "wrong", "not played"):  # the later ones win
        markup.bars |= {bar.bar_index: status.replace(" ", "-") for bar in grading.bars if bar.status == status}
    for finding in grading.findings:
        if finding.dismissed or finding.kind not in STYLES or not finding.attempt:
            continue
        style = "unsure" if finding.unsure else STYLES[finding.kind]
        ringed = bool(finding.score_ids) and finding.kind != "hesitation"
        for count, note_id in enumerate(finding.score_ids or _nearest_note(score, finding)):
            mark = NoteMark(style, "" if count else _label(finding), f"Bar {finding.bar}: {describe(finding)}", ringed)
            marks = markup.notes.setdefault(note_id, [])
            if mark not in marks:
                marks.append(mark)
    return markup


def _label(finding: Finding) -> str:
    if finding.unsure:
        return "?"
    labels = {"wrong": finding.played or "", "extra": f"+{finding.played}", "rhythm": "rhythm", "hesitation": "pause"}
    return labels.get(finding.kind, "")


def _nearest_note(score: Score, finding: Finding) -> list[str]:
    bar = score.bars[finding.bar_index]
    onset = (finding.beat - 1) * float(bar.meter.beat if bar.meter else 1) - pickup_before(score, finding.bar_index)
    lower = -1 if finding.hand == "left" else 1
    places = [
        (lower * note.staff if finding.hand else 0, abs(chord.onset - onset), note.id)
        for chord in bar.chords
        if not chord.hidden
        for note in chord.notes
    ]
    return [min(places)[2]] if places else []
