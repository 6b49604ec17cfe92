"""Estimating the chords and local keys of a score.

A semi-Markov model cuts each bar into chords and gives each a key and a numeral at once, so that a doubtful chord
leans on its key and a key on its cadences. Only `analyze_harmony` needs NumPy, and imports it when called.
"""

from museagent.theory.harmony.labels import Harmony, KeyArea, analyze_harmony, harmony_at, key_areas, weights_version

__all__ = ["Harmony", "KeyArea", "analyze_harmony", "harmony_at", "key_areas", "weights_version"]
