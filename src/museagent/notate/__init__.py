"""Readable notation from played notes."""

from museagent.notate.writing import notate

__all__ = ["notate"]
