"""Everything that is estimated about one score, each part worked out when first wanted."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

from museagent.score import Score
from museagent.score.lookup import TimedNote
from museagent.theory.cadences import Cadence, Phrase, closing_progressions, find_cadences, find_phrases
from museagent.theory.difficulty import Difficulty, estimate_difficulty
from museagent.theory.form import Form, find_form
from museagent.theory.harmony import Harmony, KeyArea, analyze_harmony, key_areas
from museagent.theory.key_finding import KeyEstimate, estimate_key
from museagent.theory.melody import Motif, find_motifs, melody_of, tune_of
from museagent.theory.nonchord import NonChordTone, find_nonchord_tones
from museagent.theory.repetition import Repetition, find_repetitions, fingerprints
from museagent.theory.texture import tally, texture_of


@dataclass(frozen=True, eq=False)
class Analysis:
    score: Score
    find_harmonies: Callable[[Score], tuple[Harmony, ...]] = analyze_harmony

    @cached_property
    def home(self) -> KeyEstimate | None:
        return estimate_key(self.score)

    @cached_property
    def harmonies(self) -> tuple[Harmony, ...]:
        return self.find_harmonies(self.score)

    @cached_property
    def key_areas(self) -> tuple[KeyArea, ...]:
        return key_areas(self.harmonies)

    @cached_property
    def melody(self) -> tuple[TimedNote, ...]:
        return melody_of(self.score)

    @cached_property
    def nonchord_tones(self) -> tuple[NonChordTone, ...]:
        return find_nonchord_tones(self.score, self.harmonies)

    @cached_property
    def closing_progressions(self) -> list[Cadence]:
        return closing_progressions(self.score, self.harmonies, self.melody)

    @cached_property
    def cadences(self) -> tuple[Cadence, ...]:
        return find_cadences(self.score, self.closing_progressions)

    @cached_property
    def phrases(self) -> tuple[Phrase, ...]:
        return find_phrases(self.score, self.cadences)

    @cached_property
    def motifs(self) -> list[Motif]:
        return find_motifs(tune_of(self.melody))

    @cached_property
    def repetitions(self) -> list[Repetition]:
        return find_repetitions(fingerprints(self.score))

    @cached_property
    def form(self) -> Form | None:
        if self.home is None:
            return None
        return find_form(self.score, self.melody, self.key_areas, self.cadences, self.home.key)

    @cached_property
    def textures(self) -> dict[str, list[int]]:
        return tally(self.score, range(len(self.score.bars)), texture_of)

    @cached_property
    def difficulty(self) -> Difficulty:
        return estimate_difficulty(self.score)

    def harmonies_in(self, bar_indices: Iterable[int]) -> list[Harmony]:
        """The chords that sound in these bars."""
        wanted = set(bar_indices)
        return [h for h in self.harmonies if not wanted.isdisjoint(range(h.start.bar_index, h.end.bar_index + 1))]
