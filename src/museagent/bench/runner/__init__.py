"""Runs any system on a folder of questions, and scores any file of predictions."""
