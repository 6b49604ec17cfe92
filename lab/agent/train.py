"""Fit the router's weights, `agent/chances.txt`, to the questions of wordings.py.

python lab/agent/train.py            # about 30 CPU seconds
python lab/agent/train.py --check    # hold out every fifth wording, report on those, and write nothing
"""

import argparse
import random
from collections import Counter
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy import optimize, sparse, special
from wordings import Example, sampled_examples, written_examples

from museagent.agent.chances import WEIGHTS, features, setting_of
from museagent.agent.language.idioms import plainly
from museagent.agent.routing import default_router

PENALTY = 0.12  # on the squares of the weights
LEAST_WEIGHT = 0.1
COPIES = 2  # of each wording, with different files attached and different words unknown


def row(example: Example, is_known: Callable[[str], bool], chance: random.Random) -> list[str]:
    """People also ask with the wrong files, or with more than they need."""
    weights = {
        "score": (6, 79, 14, 1),
        "take": (3, 9, 85, 3),
        "takes": (0, 0, 1, 9),
        "none": (8, 2, 0, 0),
        "any": (80, 17, 3, 0),
    }
    (attached,) = chance.choices(range(4), weights[example.files])
    question = replace(example.question, text=plainly(example.question.text, has_music=bool(attached)))
    setting = setting_of(has_music=attached > 0, recordings=max(0, attached - 1))
    return [*features(question, is_known), *setting, *default_router().hints(question)]


def fit(data: list[Example]) -> tuple[list[str], list[str], np.ndarray]:
    """A feature has a weight only for the tools that it was seen with, which keeps the file small."""
    chance = random.Random(0)
    seen = Counter(feature for example in data for feature in row(example, lambda _: True, chance))

    def known(copy: int) -> Callable[[str], bool]:
        return lambda word: not copy or chance.random() > 0.6 / (1 + seen[word])

    rows = [row(example, known(copy), chance) for copy in range(COPIES) for example in data]
    counts = Counter(feature for each in rows for feature in each)
    names = sorted(feature for feature, count in counts.items() if count > COPIES or " " not in feature)
    tools = sorted({example.tool for example in data})
    inputs = matrix(rows, names)
    wanted = np.eye(len(tools), dtype=np.float32)[[tools.index(example.tool) for example in data] * COPIES]
    free = (inputs.T @ wanted > 0) | (np.array([counts[name] for name in names]) > 250 * COPIES)[:, None]

    cells, weights = np.flatnonzero(free), np.zeros(free.shape, np.float32)
    trust = np.array([1.5 if name.startswith(("about ", "topic ")) else 0.5 if " " in name else 1 for name in names])
    scale = trust[cells // len(tools)]

    def loss(values: np.ndarray) -> tuple[float, np.ndarray]:
        weights.flat[cells] = scale * values
        logs = np.maximum(special.log_softmax(inputs @ weights, axis=1), -40)  # tinier floats are slow
        slope = scale * (inputs.T @ (np.exp(logs) - wanted)).flat[cells] / COPIES
        return -(logs * wanted).sum(dtype=float) / COPIES + PENALTY * values @ values, slope + 2 * PENALTY * values

    best = optimize.minimize(loss, np.zeros(len(cells)), jac=True, method="L-BFGS-B", options={"maxiter": 50})
    weights.flat[cells] = scale * best.x
    return tools, names, np.where(abs(weights) < LEAST_WEIGHT, 0, weights)


def matrix(rows: list[list[str]], names: list[str]) -> sparse.csr_array:
    columns = {name: column for column, name in enumerate(names)}
    cells = [(n, columns[feature]) for n, each in enumerate(rows) for feature in each if feature in columns]
    return sparse.csr_array((np.ones(len(cells), np.float32), np.transpose(cells)), shape=(len(rows), len(names)))


def check(data: list[Example]) -> None:
    held = data[::5]
    tools, names, weights = fit([*(example for n, example in enumerate(data) if n % 5), *sampled_examples()])
    chance, known = random.Random(1), set(names)
    found = special.softmax(matrix([row(e, known.__contains__, chance) for e in held], names) @ weights, axis=1)
    right = found.argmax(axis=1) == [tools.index(example.tool) for example in held]
    print(f"{right.mean():.1%} of {len(held)} held-out wordings get their own tool first")
    for least, most in ((0, 0.5), (0.5, 0.8), (0.8, 0.95), (0.95, 1)):
        within = (least < found.max(axis=1)) & (found.max(axis=1) <= most)
        print(f"at a chance of {least} to {most}: {right[within].mean():.1%} of {within.sum()}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--check", action="store_true")
    if parser.parse_args().check:
        check(list(written_examples()))
        return
    tools, names, weights = fit([*written_examples(), *sampled_examples()])
    lines = [
        f"{name}\t" + " ".join(f"{n}:{round(10 * each[n])}" for n in np.flatnonzero(each))
        for name, each in zip(names, weights, strict=True)
        if each.any() or " " not in name
    ]
    WEIGHTS.write_text("\n".join([" ".join(tools), *lines, ""]), encoding="utf-8")


if __name__ == "__main__":
    main()
