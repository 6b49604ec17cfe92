"""A recording that a question is about, graded against its score."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from museagent.agent.answer import CannotAnswer, Evidence, OtherPiece
from museagent.agent.context import Context
from museagent.agent.passage import Passage, select
from museagent.agent.scope import BarRange, Scope
from museagent.api import loading
from museagent.score import Performance
from museagent.store.cache import content_key

if TYPE_CHECKING:
    from museagent.api.takes import Take
    from museagent.practice import BarGrade, Finding, Grading


@dataclass(frozen=True, eq=False)
class Recording:
    """The first attached recording, or the one that the scope names. Another is the reference, or an earlier take."""

    context: Context
    scope: Scope

    @cached_property
    def paths(self) -> list[Path]:
        """Without a written score, a MIDI file beside a recording is the score."""
        files = sorted(self.context.recordings, key=lambda file: "ref" in file.stem.lower().replace("prefer", ""))
        if not files:
            raise CannotAnswer("That is a question about playing: attach a recording or a MIDI file, with its score.")
        if self.scope.take and len(files) > 1:
            return files[self.scope.take - 1 :] + files[: self.scope.take - 1]
        if len(files) > 1 and not self.context.written and loading.kind_of(self.context.sheet().paths[0]) == "midi":
            scores = [file for file in files if loading.kind_of(file) == "midi"]
            score = self.context.midi_score or scores[-1]
            return [file for file in files if file != score]
        return files

    @cached_property
    def performance(self) -> Performance:
        return loading.load_performance(self.paths[0], progress=self.context.progress)

    @cached_property
    def take(self) -> Take:
        return self.graded(self.paths[0])

    @property
    def grading(self) -> Grading:
        return self.take.grading

    @cached_property
    def passage(self) -> Passage:
        sources = self.take.sources
        context = self.context if self.context.written else Context(sources.score)
        scope = replace(self.scope, beat=None, bars=tuple(map(self._as_played, self.scope.bars)))
        if sources.pages:
            return select(replace(context.sheet(), score=loading.load_score(sources.score, pages=sources.pages)), scope)
        return select(context.sheet(self.scope.file), scope)

    def _as_played(self, bars: BarRange) -> BarRange:
        """ "The last four bars" of a take that stops early are the last four that it has."""
        played = sorted({bar.bar for bar in self.grading.bars if bar.attempt})
        if not (played and bars.counted and -len(played) <= bars.first < 0 and bars.last < 0):
            return bars
        return BarRange(played[bars.first], played[bars.last])

    @property
    def label(self) -> str:
        return "the take" if self.passage.all_bars and self.passage.all_staves else self.passage.label

    def graded(self, path: Path, *, reference: Path | None = None) -> Take:
        """A take that was graded with an assignment or a reference stays as it was graded."""
        from museagent.api.grade import grade
        from museagent.api.takes import get_take
        from museagent.practice import Assignment, OtherPieceError
        from museagent.store import takes

        others = tuple(file for file in self.context.recordings if file not in self.paths)
        score = self.context.sheet(self.scope.file).paths if self.context.written else others or None
        if score and not reference and (stored := takes.find(content_key([path]), content_key(score, None))):
            take = get_take(stored.id)
            if take.grading.assignment != Assignment() or take.grading.target_source == "the reference":
                return take
        try:
            take = grade(path, score, reference=reference, keep=not reference, progress=self.context.progress)
        except OtherPieceError as error:
            raise OtherPiece(str(error)) from None
        if not score and not all(map(self.context.may_read, take.sources.score)):
            raise CannotAnswer("Attach the score too.")
        return take

    def attempts(self, grading: Grading | None = None) -> list[BarGrade]:
        """Every attempt at the bars that were asked about."""
        indices = set(self.passage.bar_indices)
        if not (found := [bar for bar in (grading or self.grading).bars if bar.bar_index in indices and bar.attempt]):
            raise CannotAnswer(f"I do not hear {self.passage.label} in the recording.")
        return found

    def findings(self, *kinds: str) -> list[Finding]:
        indices = set(self.passage.bar_indices)
        found = [f for f in self.grading.findings if f.kind in kinds and f.bar_index in indices and not f.dismissed]
        return [finding for finding in found if not self.scope.hand or finding.hand in (None, self.scope.hand)]

    def evidence(self, bar_indices: Iterable[int]) -> tuple[Evidence, ...]:
        return self.passage.evidence(bar_indices)
