"""A cheap scout that looks at every key and frame, a judge of the few spots it picks, and a witness for grading."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from museagent.audio import candidates
from museagent.audio.candidates import PARTIALS, REACH, REPEATS, RIVALS, SPANS, TAPS, WIDTH
from museagent.audio.spectrum import KEYS
from museagent.audio.witness import HIGHEST_OTHER, LAGS, LOWEST_OTHER

PATCH = len(TAPS) * WIDTH
SCOUT_PARTIALS = (-19, -12, -1, 0, 1, 7, 12, 19, 24, 28, 31, 34)
FACTS = 8 + 2 * len(REPEATS) + 1
SOURCES = (-1, 0, 1, 12, 19, 24, 28, 31, 36)  # semitones below a partial, at which another key could have caused it
STATE, MESSAGE, ROUNDS = 128, 12, 3


class Encoder(nn.Module):
    """Describes what happens at one semitone over half a second."""

    def __init__(self, hidden: int, size: int) -> None:
        super().__init__()
        self.shape = nn.Linear(PATCH, hidden)
        self.level = nn.Parameter(0.3 * torch.randn(hidden, 1))
        self.summary = nn.Linear(hidden, size)

    def kernel(self) -> Tensor:
        """A patch's shape and its level have weights of their own, since the level would swamp the shape."""
        return 4 * (self.shape.weight - self.shape.weight.mean(1, keepdim=True)) + self.level / PATCH

    def forward(self, patches: Tensor, expected: Tensor | None = None) -> Tensor:
        hidden = F.linear(patches, self.kernel(), self.shape.bias)
        return self.summary((hidden if expected is None else hidden + expected).relu_()).flatten(1)


def register(keys: Tensor) -> Tensor:
    return (1 - (keys[:, None] * (7 / (KEYS - 1)) - torch.arange(8)).abs()).clamp(min=0)


class Scout(nn.Module):
    """The logits of a strike and of the key being down."""

    def __init__(self) -> None:
        super().__init__()
        self.encoder = Encoder(24, 8)
        self.partials = nn.Linear(8 * (len(SCOUT_PARTIALS) + 1), 64)
        self.register = nn.Linear(8, 64, bias=False)
        self.hidden = nn.Linear(64, 32)
        self.head = nn.Linear(32, 2)
        self.places = torch.tensor(candidates.places(SCOUT_PARTIALS) // 3)

    def forward(self, laid: Tensor) -> Tensor:
        """(frame, key, 2) from spectra that are laid out."""
        shifted = torch.stack([laid[window, REACH + lag : (lag - REACH) or None] for window, lag in TAPS])
        kernel = self.encoder.kernel().view(-1, len(TAPS), 1, WIDTH)
        encoded = F.conv2d(shifted[None], kernel, self.encoder.shape.bias, stride=(1, 3))[0].relu().permute(1, 2, 0)
        return self._judge(self.encoder.summary(encoded)[:, self.places].flatten(2), torch.arange(KEYS))

    def at_spots(self, patches: Tensor, keys: Tensor) -> Tensor:
        return self._judge(self.encoder(patches), keys)

    def _judge(self, summaries: Tensor, keys: Tensor) -> Tensor:
        return self.head(self.hidden((self.partials(summaries) + self.register(register(keys))).relu()).relu())


class Round(nn.Module):
    """Each candidate hears from its rivals, from its key's other strikes, and from all that are near in time."""

    def __init__(self) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(STATE)
        self.message = nn.Linear(STATE, 2 * MESSAGE)
        self.hidden = nn.Linear(STATE + MESSAGE * (len(RIVALS) + len(REPEATS) + len(SPANS)), 160)
        self.update = nn.Linear(160, STATE)

    def forward(self, state: Tensor, neighbours: Tensor, spans: Tensor) -> Tensor:
        normal = self.norm(state)
        direct, shared = F.pad(self.message(normal), (0, 0, 1, 0)).split(MESSAGE, 1)
        sums = shared.relu().cumsum(0)
        pooled = (F.embedding(spans[..., 1], sums) - F.embedding(spans[..., 0], sums)) / (
            spans[..., 1:] - spans[..., :1] + 2
        )
        heard = torch.cat([normal, F.embedding(neighbours, direct).flatten(1), pooled.flatten(1)], 1)
        return state + self.update(self.hidden(heard).relu_())


class Judge(nn.Module):
    """For each candidate: the logit of a strike, its time in frames from the candidate's, and its velocity."""

    def __init__(self) -> None:
        super().__init__()
        self.encoder = Encoder(56, 20)
        self.partials = nn.Linear(20 * (len(PARTIALS) + 1) + FACTS, 256)
        self.state = nn.Linear(256, STATE)
        self.rounds = nn.ModuleList(Round() for _ in range(ROUNDS))
        self.head = nn.Linear(STATE, 3)

    def forward(self, patches: Tensor, facts: Tensor, neighbours: Tensor, spans: Tensor) -> Tensor:
        state = self.state(self.partials(torch.cat([self.encoder(patches), facts], 1)).relu_())
        for round_ in self.rounds:
            state = round_(state, neighbours, spans)
        return self.head(state)


class Witness(nn.Module):
    """The logit that a key was struck. Each of its partials is seen beside the other notes that could explain it."""

    def __init__(self) -> None:
        super().__init__()
        self.encoder = Encoder(56, 20)
        self.expected = nn.Linear(len(SOURCES) * len(LAGS), 56, bias=False)
        self.partials = nn.Linear(20 * (len(PARTIALS) + 1) + 8, 256)
        self.roots = nn.Linear(len(PARTIALS) * len(LAGS), 256, bias=False)
        self.state = nn.Linear(256, STATE)
        self.hidden = nn.Linear(STATE, STATE)
        self.head = nn.Linear(STATE, 1)
        intervals = torch.tensor([*PARTIALS, 0])[:, None] - torch.tensor(SOURCES)
        self.sources = intervals.clamp(LOWEST_OTHER, HIGHEST_OTHER) - LOWEST_OTHER

    def start_from(self, judge: dict[str, Tensor]) -> None:
        """Take over the judge's first layers, which already describe partials."""
        shared = {name: weights for name, weights in judge.items() if name.startswith(("encoder", "partials", "state"))}
        shared["partials.weight"] = shared["partials.weight"][:, : self.partials.in_features]
        self.load_state_dict(shared, strict=False)

    def forward(self, patches: Tensor, others: Tensor, keys: Tensor) -> Tensor:
        sources = others.index_select(1, self.sources.flatten()).view(-1, *self.sources.shape, len(LAGS))
        summaries = self.encoder(patches, self.expected(sources.flatten(2)))
        roots = self.roots(sources[:, :-1, SOURCES.index(0)].flatten(1))
        state = self.state((self.partials(torch.cat([summaries, register(keys)], 1)) + roots).relu_())
        return self.head(self.hidden(F.layer_norm(state, (STATE,))).relu_())[:, 0]
