"""Labelled pages and piano sound, for training and benchmarks."""
