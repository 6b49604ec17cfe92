"""How well mistakes are found in MIDI takes. An "unsure" is a miss throughout."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from museagent.api.loading import load_performance, load_score
from museagent.bench.performances import Aligned, Counts, aligned_performances
from museagent.bench.planting import Planted, plant_notes, plant_rhythms
from museagent.practice import NOTE_ERRORS, Finding, Grading, OtherPieceError
from museagent.practice.grading import grade_performance
from museagent.score import Performance, Pitch, Score

Figures = dict[str, dict[str, float]]

MISSING_SECONDS = 0.5  # how near to its true time a missing note must be put
PLAYED_SECONDS = 0.1
REGION_MARGIN_SECONDS = 0.25
SCANNED = {"Mozart_K331": "sonata11-1a", "kv280_2": "sonata02-2"}


def pitch_of(finding: Finding, grading: Grading) -> int:
    """The key that was played or, for a missing note, that was not."""
    index = finding.note_index
    return Pitch.parse(finding.expected or "").midi if index is None else grading.notes[index].pitch


def found_notes(planted: Sequence[Planted], findings: Sequence[Finding], grading: Grading) -> list[Planted]:
    """The planted notes that have a finding of their own kind, pitch and time."""
    unused, found = list(findings), []
    for mistake in planted:
        kind = mistake.kind if mistake.kind in NOTE_ERRORS else "wrong"
        seconds = MISSING_SECONDS if kind == "missing" else PLAYED_SECONDS
        for finding in unused:
            if (
                finding.kind == kind
                and abs(finding.time - mistake.start) <= seconds
                and pitch_of(finding, grading) == mistake.pitch
            ):
                unused.remove(finding)
                found.append(mistake)
                break
    return found


def note_errors(grading: Grading) -> list[Finding]:
    return [finding for finding in grading.findings if finding.counts and finding.kind in NOTE_ERRORS]


def with_recalls(total: Counts, planted: Counter[str], found: Counter[str]) -> dict[str, float]:
    return total.as_figures() | {
        f"recall, {kind}": round(100 * found[kind] / planted[kind], 1) for kind in sorted(planted)
    }


def measure_planted_notes(performances: Iterable[Aligned], *, seed: int = 0) -> Figures:
    total, kinds, found_kinds = Counts(), Counter[str](), Counter[str]()
    for whole in performances:
        take, planted = plant_notes(whole, random.Random(f"{seed} {whole.name}"))
        grading = grade_performance(take.score, take.performance)
        own = [f for f in note_errors(grading) if f.kind == "missing" and f.score_ids[0] in whole.deleted]
        findings = [finding for finding in note_errors(grading) if finding not in own]
        found = found_notes(planted, findings, grading)
        total.add(len(found), len(findings), len(planted))
        kinds.update(mistake.kind for mistake in planted)
        found_kinds.update(mistake.kind for mistake in found)
    return {"planted notes": with_recalls(total, kinds, found_kinds)}


def measure_planted_rhythms(performances: Iterable[Aligned], *, seed: int = 0) -> Figures:
    """Every rhythm finding away from a planted one counts as false, the players' own liberties included."""
    totals: dict[str, Counts] = defaultdict(Counts)
    kinds, found_kinds, alarms = Counter[str](), Counter[str](), Counter[str]()
    for whole in performances:
        take, planted = plant_rhythms(whole, random.Random(f"{seed} {whole.name}"))
        findings = [
            f for f in grade_performance(take.score, take.performance).findings if f.kind == "rhythm" and f.counts
        ]
        found = [mistake for mistake in planted if any(is_near(finding, mistake) for finding in findings)]
        false = {(f.bar, f.attempt) for f in findings if not any(is_near(f, mistake) for mistake in planted)}
        for corpus in ("all", whole.name.split("/")[0]):
            totals[corpus].add(len(found), len(found) + len(false), len(planted))
        kinds.update(mistake.kind for mistake in planted)
        found_kinds.update(mistake.kind for mistake in found)
        if whole.name.startswith("vienna"):
            plain = grade_performance(whole.score, whole.performance)
            alarms["bars"] += len(plain.bars)
            for name, wanted in (("rhythm", {"rhythm"}), ("rhythm or hesitation", {"rhythm", "hesitation"})):
                alarms[name] += len({(f.bar_index, f.attempt) for f in plain.findings if f.kind in wanted})
    bars = alarms.pop("bars", 0)
    by_corpus = {f"f1, {corpus}": counts.f1 for corpus, counts in totals.items() if corpus != "all"}
    return {
        "planted rhythms": with_recalls(totals["all"], kinds, found_kinds) | by_corpus,
        "false alarms, percent of Vienna bars": {name: round(100 * count / bars, 2) for name, count in alarms.items()}
        | {"bars": bars},
    }


def is_near(finding: Finding, mistake: Planted) -> bool:
    return mistake.start - 0.2 <= finding.time <= mistake.end + 0.2


def measure_benetos(data: Path) -> Figures:
    """Each note is correct, extra or missed, as in that set's labels; a wrong note is one extra and one missed."""
    counts: dict[str, Counts] = defaultdict(Counts)
    for score_path in sorted((data / "performances/learners/benetos").glob("Score_*.mid")):
        stem = score_path.stem.replace("Score", "Disklavier")
        correct, extra, missed = (
            load_performance(score_path.with_stem(f"{stem}_{name}")).notes for name in ("correct", "fa", "missed")
        )
        grading = grade_performance(load_score(score_path), Performance(correct + extra))
        errors = [finding for finding in grading.findings if finding.is_error]
        blamed = {
            (grading.notes[f.note_index].onset, grading.notes[f.note_index].pitch)
            for f in errors
            if f.note_index is not None
        }
        absent = [(f.time, Pitch.parse(f.expected).midi) for f in errors if f.expected]
        predicted, hits = len(absent), 0
        for note in missed:
            near = [item for item in absent if item[1] == note.pitch and abs(item[0] - note.onset) <= MISSING_SECONDS]
            if near:
                absent.remove(min(near, key=lambda item: abs(item[0] - note.onset)))
                hits += 1
        for name in ("mistakes", "extra"):
            counts[name].add(len(blamed & {(note.onset, note.pitch) for note in extra}), len(blamed), len(extra))
        for name in ("mistakes", "missed"):
            counts[name].add(hits, predicted, len(missed))
        right = {(note.onset, note.pitch) for note in grading.notes} - blamed
        counts["correct"].add(len(right & {(note.onset, note.pitch) for note in correct}), len(right), len(correct))
    return {f"benetos, {name}": each.as_figures() for name, each in counts.items()}


def measure_regions(data: Path) -> Figures:
    """How many of the regions that were marked as mistakes in learners' takes have an error or a restart in them."""
    tally = Counter[str]()
    for marks in sorted((data / "performances/learners/expert_novice").glob("*/*-annot.mid")):
        take = load_performance(marks.with_stem(marks.stem.removesuffix("-annot")))
        regions = [note for note in load_performance(marks).notes if note.pitch == 0]
        try:
            findings = grade_performance(load_score(next(marks.parent.glob("*.mxl"))), take).findings
        except OtherPieceError:
            findings = ()
        times = [finding.time for finding in findings if finding.is_error or finding.kind == "restart"]
        inside = [
            [t for t in times if r.onset - REGION_MARGIN_SECONDS <= t <= r.offset + REGION_MARGIN_SECONDS]
            for r in regions
        ]
        tally.update(takes=1, regions=len(regions), found=sum(map(bool, inside)))
    return {
        "marked regions": {
            "recall": round(100 * tally["found"] / max(tally["regions"], 1), 1),
            "regions": tally["regions"],
            "takes": tally["takes"],
        }
    }


def measure_scans(data: Path) -> Figures:
    """Takes graded against our reading of a scan and against its truth file, in percent of the attempts at bars."""
    figures: Figures = {}
    for takes, piece in SCANNED.items():
        folder = data / "scans/mozart-breitkopf" / piece
        read, truth = load_score(folder / "score.pdf"), load_score(folder / "truth.krn")
        tally = Counter[str]()
        for whole in aligned_performances(data, takes):
            tally.update(_reading_effects(read, truth, whole.performance))
        bars = tally.pop("bars")
        figures[piece] = {name: round(100 * count / bars, 2) for name, count in tally.items()} | {"bars": bars}
    return figures


def _reading_effects(read: Score, truth: Score, performance: Performance) -> dict[str, int]:
    by_scan, by_truth = grade_performance(read, performance), grade_performance(truth, performance)
    known = [finding for finding in by_truth.findings if finding.is_error]
    gained = {
        (f.bar_index, f.attempt)
        for f in by_scan.findings
        if f.is_error
        and not any((k.kind, k.expected) == (f.kind, f.expected) and abs(k.time - f.time) < 0.3 for k in known)
    }
    return {
        "bars": len(by_scan.bars),
        "gained an error": len(gained),
        "unsure": sum(bar.unsure > 0 for bar in by_scan.bars),
        "wrong by the truth file": sum(bar.status == "wrong" for bar in by_truth.bars),
    }
