"""Fit one of the networks of `agent/restating/sense.py` to the sentences in `senses/`. It needs torch.

python lab/agent/train_sense.py claims            # or subjects
python lab/agent/train_sense.py claims --check    # hold out the last writer's sentences, and write nothing

The sentences are model-written and model-labelled. A line is a label and a sentence; @ is a bar and % a staff.
"""

import argparse
import random
from collections import Counter
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn
from wordings import written_examples

from museagent.agent.restating import claims
from museagent.agent.restating.sense import OTHER, WEIGHTS, word_features
from museagent.agent.restating.subjects import SUBJECTS

EMBEDDING, HIDDEN, BATCH = 48, 64, 64
HELD_OUT = {"claims": 1000, "subjects": 900}
BARS = ("bar 1", "bar 1", "measure 1", "measure 1", "m. 1", "the 4th bar", "the 2nd measure", "bar no. 1")
STAVES = (
    *(f"the {clef} {noun}" for clef in ("treble", "bass") for noun in ("clef", "clef", "staff", "stave", "clef staff")),
    *("the left hand", "the right hand", "the upper staff", "the lower stave", "the top staff", "the bass", "the LH"),
)
Sentence = tuple[str, list[tuple[str, ...]]]  # a label, and the features of each word


class Network(nn.Module):
    def __init__(self, features: int, labels: list[str]) -> None:
        super().__init__()
        self.embedding = nn.Embedding(features + 1, EMBEDDING, padding_idx=0)
        nn.init.normal_(self.embedding.weight[1:], std=0.1)
        self.recurrent = nn.LSTM(EMBEDDING, HIDDEN, batch_first=True, bidirectional=True)
        # Labels of one topic, or of one sign, share a part of their weights.
        parts = sorted({part for label in labels for part in _parts(label)})
        self.sharing = torch.tensor([[float(part in _parts(label)) for part in parts] for label in labels])
        self.head = nn.Linear(2 * HIDDEN, len(parts))

    def forward(self, rows: Tensor) -> Tensor:
        """The sentences of a batch are of one length."""
        if self.training:  # some words are wholly unknown, and more are known only by their parts
            unknown = torch.rand(*rows.shape[:2], 1) < torch.tensor([0.15, 0.1, 0.06, 0.02, 0.02])
            rows = rows.masked_fill(unknown, 0)
        states, _ = self.recurrent(F.dropout(self.embedding(rows).sum(2), 0.25, self.training))
        return self.head(F.dropout(states.amax(1), 0.3, self.training)) @ self.sharing.T

    def arrays(self) -> dict[str, np.ndarray]:
        table = self.embedding.weight[1:]
        scale = table.abs().max() / 127
        both = {
            name: torch.stack([getattr(self.recurrent, f"{name}_l0{way}") for way in ("", "_reverse")])
            for name in ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
        }
        floats = both | {"head": self.sharing @ self.head.weight, "head_bias": self.sharing @ self.head.bias}
        tensors = {name: each.half() for name, each in floats.items()}
        tensors |= {"embedding": (table / scale).round().to(torch.int8), "scale": scale}
        return {name: each.detach().numpy() for name, each in tensors.items()}


def _parts(label: str) -> set[str]:
    return {label, label[:-1], label[-1]} if label[-1] in "+-" else {label}


def _sentence(label: str, text: str, name: str, chance: random.Random) -> Sentence:
    text = text.replace("@", chance.choice(BARS)).replace("%", chance.choice(STAVES))
    text = text.rstrip(".?") if chance.random() < 0.1 else text
    return label, word_features(text, claims.label_by_rules(text) if name == "claims" else "")


def _batches(
    data: list[Sentence], rows: dict[str, int], labels: list[str], chance: random.Random
) -> list[tuple[Tensor, Tensor]]:
    by_length: dict[int, list[tuple[list[list[int]], int]]] = {}
    for label, features in chance.sample(data, len(data)):
        words = [[rows.get(feature, 0) for feature in word] for word in features]
        by_length.setdefault(len(words), []).append((words, labels.index(label)))
    chunks = [same[start : start + BATCH] for same in by_length.values() for start in range(0, len(same), BATCH)]
    chance.shuffle(chunks)
    return [(torch.tensor([w for w, _ in chunk]), torch.tensor([n for _, n in chunk])) for chunk in chunks]


def fit(data: list[Sentence], rows: dict[str, int], labels: list[str], *, epochs: int, seed: int) -> Network:
    torch.manual_seed(seed)
    torch.set_flush_denormal(True)
    chance, network = random.Random(seed), Network(len(rows), labels)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    for epoch in range(epochs):
        batches = _batches(data, rows, labels, chance)
        for step, (words, wanted) in enumerate(batches):
            optimiser.param_groups[0]["lr"] = 8e-3 * (1 - (epoch + step / len(batches)) / epochs)
            optimiser.zero_grad()
            (F.cross_entropy(network(words), wanted, reduction="sum", label_smoothing=0.03) / BATCH).backward()
            optimiser.step()
    return network.eval()


def others(name: str) -> list[tuple[str, str]]:
    """The router's wordings for the tools that a network does not choose among."""
    own = claims.TOOLS if name == "claims" else {subject.tool for subject in SUBJECTS}
    examples = [each for each in written_examples() if each.tool not in own and not each.question.choices]
    wanted = [each for each in examples if each.question.is_polar == (name == "claims") and each.files != "any"]
    return [(OTHER, each.question.text) for each in wanted]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("name", choices=("claims", "subjects"))
    parser.add_argument("--check", action="store_true")
    parser.add_argument("--members", type=int, default=2, help="networks whose chances are averaged")
    parser.add_argument("--epochs", type=int, default=12)
    options = parser.parse_args()
    lines = (Path(__file__).with_name("senses") / f"{options.name}.txt").read_text(encoding="utf-8").splitlines()
    chance = random.Random(0)
    written = [_sentence(*line.split(" ", 1), options.name, chance) for line in lines]
    cut = len(written) - HELD_OUT[options.name] * options.check
    data = written[:cut] + [_sentence(*pair, options.name, chance) for pair in others(options.name)]
    counts = Counter(feature for _, words in data for word in words for feature in word)
    features = sorted(feature for feature, count in counts.items() if count > 1)
    rows, labels = {feature: row for row, feature in enumerate(features, 1)}, sorted({label for label, _ in data})
    members = [fit(data, rows, labels, epochs=options.epochs, seed=seed) for seed in range(options.members)]
    if options.check:
        batches = _batches(written[cut:], rows, labels, chance)
        right = torch.cat([sum(m(words).softmax(1) for m in members).argmax(1) == n for words, n in batches])
        print(f"{right.float().mean():.1%} of {len(right)} held-out sentences get their label")
        return
    arrays = [member.arrays() for member in members]
    stacked = {name: np.stack([each[name] for each in arrays]) for name in arrays[0]}
    np.savez_compressed(WEIGHTS / f"{options.name}.npz", features=features, labels=labels, **stacked)


if __name__ == "__main__":
    main()
