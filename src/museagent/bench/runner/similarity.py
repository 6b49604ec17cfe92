"""Measures of how near a text is to its reference, from 0 to 1. The reference comes first."""

import re
from collections import Counter
from collections.abc import Sequence
from types import SimpleNamespace

import numpy as np
from rapidfuzz.distance import LCSseq

from museagent.errors import needing

LSA_DIMENSIONS = 100
MAX_REPLY_CHARACTERS = 20_000  # the rest of a runaway reply is not measured


def pnls(reference: str, reply: str) -> float:
    """Partial normalised Levenshtein similarity: the reference against the reply's best-matching substring.

    One minus the edits over the length of that alignment. Case is ignored.
    """
    truth, text = reference.casefold(), np.array([ord(each) for each in reply[:MAX_REPLY_CHARACTERS].casefold()])
    if not truth:
        return 1.0
    # A cell is edits * scale - insertions, so that of equally cheap alignments the longest wins.
    scale = len(text) + 1
    insertions = (scale - 1) * np.arange(len(text) + 1)
    row = np.zeros(len(text) + 1, dtype=np.int64)
    for character in truth:
        row = np.concatenate(
            [row[:1] + scale, np.minimum(row[1:] + scale, row[:-1] + scale * (text != ord(character)))]
        )
        row = np.minimum.accumulate(row - insertions) + insertions
    best = int(row.min())
    edits = -(-best // scale)
    return 1 - edits / (len(truth) + edits * scale - best)


def words(text: str) -> list[str]:
    """Lower case, with sharps and flats spelled out."""
    text = re.sub(r"\b([A-G])b\b", r"\1♭", text[:MAX_REPLY_CHARACTERS])
    return re.findall(r"[^\W_]+", re.sub("[#♯]", " sharp ", text).replace("♭", " flat ").lower())


def rouge_1(reference: str, reply: str) -> float:
    """F1 of shared words."""
    truth, text = words(reference), words(reply)
    return 2 * (Counter(truth) & Counter(text)).total() / max(len(truth) + len(text), 1)


def rouge_l(reference: str, reply: str) -> float:
    """F1 of the longest common subsequence of words."""
    truth, text = words(reference), words(reply)
    return 2 * LCSseq.similarity(truth, text) / max(len(truth) + len(text), 1)


def meteor(reference: str, reply: str) -> float:
    """NLTK's METEOR on words and stems. Synonyms are left out: they need WordNet, which is a download."""
    with needing("METEOR", "bench"):
        from nltk.translate.meteor_score import single_meteor_score
    return single_meteor_score(words(reference), words(reply), wordnet=SimpleNamespace(synsets=lambda word: []))


def lsa(references: Sequence[str], replies: Sequence[str]) -> list[float]:
    """The cosine of each pair, in a latent space made from the TF-IDF vectors of all these texts."""
    texts = [Counter(words(text)) for text in (*references, *replies)]
    vocabulary = sorted(set().union(*texts)) or [""]
    counts = np.array([[text[word] for word in vocabulary] for text in texts], dtype=float)
    weights = _unit(counts * (1 + np.log((1 + len(texts)) / (1 + np.count_nonzero(counts, axis=0)))))
    latent = _unit(weights @ np.linalg.svd(weights, full_matrices=False)[2][:LSA_DIMENSIONS].T)
    return (latent[: len(references)] * latent[len(references) :]).sum(axis=1).clip(0, 1).tolist()


def _unit(rows: np.ndarray) -> np.ndarray:
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12)
