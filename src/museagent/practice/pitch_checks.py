"""Naming each played note, and finding the wrong, missing and extra ones."""

from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import pairwise

from museagent.practice.attempts import Attempt, Playing, spell
from museagent.practice.hearing import Hearing
from museagent.practice.matching import Slot
from museagent.practice.reading_doubts import MISREAD
from museagent.practice.results import Finding, GradedNote, NoteStatus
from museagent.score import Key, Pitch, PlayedNote
from museagent.score.pitch import key_alter

TIE_QUARTERS = 0.3
HELD_ON_SECONDS = 0.05
UNHEARD = "the recording is unclear here"


@dataclass(slots=True)
class PitchCheck:
    notes: list[GradedNote] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    matched: Counter[tuple[int, int]] = field(default_factory=Counter)  # by bar index and attempt


def check_pitches(playing: Playing, hearing: Hearing) -> PitchCheck:
    alignment, check = playing.alignment, PitchCheck()
    filled = {slot.played: slot for slot in alignment.slots if slot.played is not None}
    run_of = {note: number for number, run in enumerate(alignment.runs) for note in run.notes}
    replaced = set()
    for index, note in enumerate(playing.notes):
        if slot := filled.get(index):
            check.notes.append(_graded(playing, note, slot.written.pitch, "matched", slot))
            _count_matched(playing, check, slot)
        elif slot := alignment.ornaments.get(index):
            graded = _graded(playing, note, spell(note.pitch, playing.key_of(slot)), "ornament", slot)
            check.notes.append(replace(graded, score_id=None))
        elif (slot := alignment.wrong.get(index)) and hearing.of_wrong(index, slot) != "forgiven":
            replaced.add(id(slot))
            _add_wrong(playing, hearing, check, index, slot)
        elif index in run_of:
            _add_extra(playing, hearing, check, index, run_of[index])
        else:
            check.notes.append(_graded(playing, note, spell(note.pitch, Key()), "ignored"))
    for slot in alignment.slots:
        if slot.played is None and id(slot) not in replaced and _is_missed(playing, slot):
            _add_missing(playing, hearing, check, slot)
    return check


def _graded(
    playing: Playing, note: PlayedNote, name: Pitch, status: NoteStatus, slot: Slot | None = None
) -> GradedNote:
    graded = GradedNote(note.onset, note.offset, note.pitch + playing.alignment.shift, note.velocity, str(name), status)
    if slot is None:
        return graded
    return replace(
        _placed(graded, playing.attempt_of(slot), slot.position), score_id=slot.written.note.id, hand=slot.written.hand
    )


def _placed(note: GradedNote, attempt: Attempt, position: float) -> GradedNote:
    beat = attempt.beat_at(position)
    return replace(note, bar=attempt.bar.number, bar_index=attempt.bar_index, attempt=attempt.number, beat=beat)


def _count_matched(playing: Playing, check: PitchCheck, slot: Slot) -> None:
    attempt = playing.attempt_of(slot)
    check.matched[attempt.bar_index, attempt.number] += playing.is_assigned(slot)


def _is_missed(playing: Playing, slot: Slot) -> bool:
    """Whether an empty slot is a mistake. It is not where the player broke off, or where an ornament took its place."""
    written, run = slot.written, playing.alignment.runs[slot.run]
    attempt = playing.attempt_of(slot)
    if written.optional or not playing.is_assigned(slot):
        return False
    if not slot.due:
        rested = attempt.hand not in (None, written.hand)
        return rested and playing.assignment.hand is not None and run.positions[0] <= slot.position <= run.positions[-1]
    if (
        slot.position >= run.positions[-1]
        and slot.run < len(playing.runs) - 1
        and slot.position < attempt.slots[-1].position
    ):
        return False
    near = [other for other in attempt.slots if abs(other.position - slot.position) < 1e-6 and other is not slot]
    if any(other.written.midi == written.midi and other.played is not None for other in near):
        return False
    if written.lead and any(written.midi in other.written.decoration for other in near):
        return False
    return not (written.decoration and any(owner is slot for owner in playing.alignment.ornaments.values()))


def _add_missing(playing: Playing, hearing: Hearing, check: PitchCheck, slot: Slot) -> None:
    verdict = hearing.of_missing(slot)
    before = _tie_overlooked(playing, slot)
    if verdict == "forgiven" or (before and before.offset > slot.time + HELD_ON_SECONDS):
        _count_matched(playing, check, slot)
        return
    attempt, name = playing.attempt_of(slot), str(slot.written.pitch)
    cause = "grace notes left out" if slot.written.lead else None
    if not slot.due:
        cause = f"the {slot.written.hand} hand did not play"
    text, unsure = f"{name} missed", MISREAD if before else UNHEARD if verdict == "unsure" else None
    check.findings.append(
        attempt.finding("missing", slot.position, slot.time, text, [slot], expected=name, cause=cause, unsure=unsure)
    )


def _tie_overlooked(playing: Playing, slot: Slot) -> PlayedNote | None:
    """On a page that we read, the played note that would be held into this one if we had overlooked a tie."""
    if slot.written.note.place is None:
        return None
    for attempt in playing.runs[slot.run][max(slot.visit - 1, 0) : slot.visit + 1]:
        for other in attempt.slots:
            adjoins = abs(other.position + other.written.duration - slot.position) < 1e-6
            if adjoins and other.written.midi == slot.written.midi and other.played is not None:
                return playing.note_of(other)
    return None


def _add_wrong(playing: Playing, hearing: Hearing, check: PitchCheck, index: int, slot: Slot) -> None:
    note, meant, key = playing.notes[index], slot.written.pitch, playing.key_of(slot)
    name = spell(note.pitch, key, meant)
    if not playing.is_assigned(slot):
        check.notes.append(_graded(playing, note, name, "ignored", slot))
        return
    unsure = UNHEARD if hearing.of_wrong(index, slot) == "unsure" else None
    check.notes.append(_graded(playing, note, name, "wrong", slot))
    cause = _cause(playing, slot, name, key)
    finding = playing.attempt_of(slot).finding("wrong", slot.position, note.onset, f"{name} for {meant}", [slot])
    check.findings.append(
        replace(finding, expected=str(meant), played=str(name), note_index=index, cause=cause, unsure=unsure)
    )


def _cause(playing: Playing, slot: Slot, played: Pitch, key: Key) -> str | None:
    meant = slot.written.pitch
    if abs(played.midi - meant.midi) == 12:
        return f"an octave too {'high' if played.midi > meant.midi else 'low'}"
    natural, signed = meant.midi - meant.alter, key_alter(key.fifths, meant.step)
    if signed and meant.alter == signed and played.midi == natural:
        return "key signature"
    if meant.alter != signed and played.midi == natural + signed:
        return "accidental overlooked" if slot.written.note.accidental else "an accidental lasts to the end of the bar"
    earlier = [other.written.pitch for other in playing.runs[slot.run][slot.visit - 1].slots] if slot.visit else []
    if meant.alter == signed and any(p.diatonic == meant.diatonic and p.midi == played.midi for p in earlier):
        return "an accidental ends at the barline"
    return None


def _add_extra(playing: Playing, hearing: Hearing, check: PitchCheck, index: int, run: int) -> None:
    note = playing.notes[index]
    position = playing.alignment.clocks[run].position_at(note.onset)
    attempt = playing.attempt_at(run, playing.alignment.clocks[run].position_at(note.onset + 0.06))
    nearest = min(
        attempt.slots,
        key=lambda slot: abs(slot.time - note.onset) * 8 + abs(slot.written.midi - note.pitch),
        default=None,
    )
    name = spell(note.pitch, playing.key_of(nearest) if nearest else Key())
    verdict = hearing.of_extra(index)
    counted = verdict != "forgiven" and (playing.is_assigned(nearest) if nearest else attempt.assigned)
    position = attempt.position + round((position - attempt.position) * 4) / 4
    hand = nearest.written.hand if nearest else None
    graded = _placed(_graded(playing, note, name, "extra" if counted else "ignored"), attempt, position)
    check.notes.append(replace(graded, hand=hand))
    if not counted:
        return
    finding = attempt.finding(
        "extra", position, note.onset, f"extra {name}", hand=hand, played=str(name), note_index=index
    )
    finding = replace(finding, unsure=UNHEARD if verdict == "unsure" else None)
    for held in playing.alignment.chart.held[attempt.bar_index] if playing.has_rhythm else ():
        if held.midi == note.pitch and abs(attempt.position + held.onset - position) <= TIE_QUARTERS:
            if attempt.position + held.onset <= playing.alignment.runs[run].positions[0]:
                check.notes[-1] = replace(graded, status="ignored")  # starting on a tied note, one has to strike it
                return
            text, beat = f"the tied {held.pitch} struck again", attempt.beat_at(attempt.position + held.onset)
            finding = replace(
                finding, kind="rhythm", text=text, beat=beat, cause="ties", score_ids=(held.note.id,), hand=held.hand
            )
            break
    else:
        if nearest and nearest.written.midi == note.pitch:
            finding = replace(finding, text=f"{name} struck again", cause="notes struck again")
        elif nearest and abs(nearest.written.midi - note.pitch) <= 2 and abs(nearest.time - note.onset) < 0.08:
            finding = replace(
                finding, text=f"{name} caught beside {nearest.written.pitch}", cause="two keys caught at once"
            )
    check.findings.append(finding)


def check_breaks(playing: Playing) -> list[Finding]:
    """A remark at each place where the player broke off in mid-bar and went back, or jumped ahead."""
    findings = []
    for before, after in pairwise(playing.runs):
        left, entered = before[-1], after[0]
        run, time = playing.alignment.runs[left.run], playing.notes[playing.alignment.runs[left.run].notes[-1]].onset
        if left.hand != entered.hand or not left.assigned:
            continue
        broke_off = any(slot.position > run.positions[-1] for slot in left.slots)
        if entered.bar_index <= left.bar_index and broke_off:
            findings.append(
                left.finding("restart", run.positions[-1], time, f"broke off and went back to bar {entered.bar.number}")
            )
        elif entered.bar.number > left.bar.number + 1:
            findings.append(left.finding("skip", run.positions[-1], time, f"jumped ahead to bar {entered.bar.number}"))
    return findings
