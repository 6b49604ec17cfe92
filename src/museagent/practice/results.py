"""What grading a take gives. Times are seconds into the take; tempos are beats a minute."""

from dataclasses import dataclass
from typing import Literal

from museagent.errors import MuseAgentError
from museagent.score.lookup import Hand

NoteStatus = Literal["matched", "wrong", "extra", "ornament", "unsure", "ignored"]
BarStatus = Literal["right", "wrong", "unsure", "not played", "not assigned"]
Kind = Literal[
    "wrong",
    "missing",
    "extra",
    "rhythm",
    "hesitation",
    "restart",
    "skip",
    "tempo",
    "unsteady",
    "uneven",
    "together",
    "articulation",
    "dynamics",
]

NOTE_ERRORS: tuple[Kind, ...] = ("wrong", "missing", "extra")
ERRORS: tuple[Kind, ...] = (*NOTE_ERRORS, "rhythm", "hesitation")  # the other kinds are remarks


class OtherPieceError(MuseAgentError):
    """The take does not follow the score."""


@dataclass(frozen=True, slots=True)
class Assignment:
    """What the player was asked for. Whatever is left as None is taken from the playing or the score."""

    bars: tuple[int, ...] | None = None  # the musician's numbers
    hand: Literal["right", "left", "both"] | None = None
    part: str | None = None  # a part's name, or its number from 1
    tempo: float | None = None


@dataclass(frozen=True, slots=True)
class GradedNote:
    """A note that was played. An `ignored` one is outside the score or the assignment, or a ghost of the recording."""

    onset: float
    offset: float
    pitch: int  # MIDI
    velocity: int
    name: str
    status: NoteStatus
    score_id: str | None = None  # the note that it is, or that it stands for if wrong
    bar: int | None = None
    bar_index: int | None = None
    attempt: int | None = None
    beat: float | None = None  # from 1
    hand: Hand | None = None


@dataclass(frozen=True, slots=True)
class Finding:
    """One error or remark."""

    id: str  # stays the same when the take is graded again
    kind: Kind
    bar: int
    bar_index: int
    attempt: int
    beat: float
    time: float
    text: str  # without the place: "F4 for F♯4"
    hand: Hand | None = None
    score_ids: tuple[str, ...] = ()  # the written notes that it is about
    expected: str | None = None  # note names
    played: str | None = None
    note_index: int | None = None  # in `Grading.notes`, for a wrong or extra note
    cause: str | None = None  # shared by the errors that one habit explains
    unsure: str | None = None  # why this may be the fault of the reading or the hearing
    dismissed: bool = False

    @property
    def counts(self) -> bool:
        return not self.unsure and not self.dismissed

    @property
    def is_error(self) -> bool:
        return self.counts and self.kind in ERRORS


@dataclass(frozen=True, slots=True)
class BarGrade:
    """One attempt at one bar. Each `eva_` score runs from 0 to 1, and is defined in docs/grading.md."""

    bar: int
    bar_index: int
    attempt: int  # from 1, counting repeats and restarts alike; 0 for an assigned bar that was not played
    start: float | None = None
    end: float | None = None
    page: int | None = None
    hands: Literal["both", "right", "left"] = "both"
    complete: bool = True  # False where the attempt starts or breaks off inside the bar
    status: BarStatus = "right"
    matched: int = 0
    missing: int = 0
    extra: int = 0
    wrong: int = 0
    unsure: int = 0
    tempo: float | None = None
    target_tempo: float | None = None  # for a tempo word, the nearest tempo in its range
    free_tempo: bool = False  # under a ritardando, accelerando or fermata
    steady: bool = True
    eva_all: float = 1.0
    eva_note: float = 1.0
    eva_speed: float = 1.0
    eva_stability: float = 1.0
    eva_tempo_sync: float = 1.0


@dataclass(frozen=True, slots=True)
class TempoPoint:
    """The tempo from one beat to the next."""

    time: float
    tempo: float
    bar: int
    bar_index: int
    attempt: int
    beat: float
    run: int  # goes up at each restart or skip


@dataclass(frozen=True, slots=True)
class Pattern:
    """Errors with one cause."""

    text: str  # "F for F♯ six times: key signature"
    cause: str
    bars: tuple[int, ...]
    findings: tuple[str, ...]  # ids


@dataclass(frozen=True, slots=True)
class Advice:
    """A bar worth practising."""

    bar: int
    weight: float
    attempts: int
    failed_attempts: int
    reasons: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Grading:
    bars: tuple[BarGrade, ...]  # in the order played
    notes: tuple[GradedNote, ...]  # in order of onset
    findings: tuple[Finding, ...]  # in order of time
    tempo_curve: tuple[TempoPoint, ...] = ()
    patterns: tuple[Pattern, ...] = ()  # the commonest first
    practise: tuple[Advice, ...] = ()  # the most pressing first
    assignment: Assignment = Assignment()
    beat: float = 1.0  # quarter notes in the beat that tempos count
    tempo: float | None = None
    target_tempo: float | None = None
    target_source: str | None = None  # "the marking", "the tempo asked for", "the reference", or a word: "Allegro"
    shift: int = 0  # semitones by which the whole take lies above the score
    matched: int = 0
    missing: int = 0
    extra: int = 0
    wrong: int = 0
    unsure: int = 0
    eva_all: float = 1.0
    eva_note: float = 1.0
    eva_speed: float = 1.0
    eva_stability: float = 1.0
    eva_tempo_sync: float = 1.0
    warnings: tuple[str, ...] = ()

    def attempts_at(self, bar: int) -> list[BarGrade]:
        return [grade for grade in self.bars if grade.bar == bar]

    def findings_in(self, bar: int) -> list[Finding]:
        return [finding for finding in self.findings if finding.bar == bar and not finding.dismissed]
