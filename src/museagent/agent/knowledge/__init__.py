"""Terms, forms, markings and instruments: the entries in `entries/`, found by name or by full-text search."""

from museagent.agent.knowledge.base import Entry, all_entries, named_in, names_a_topic

__all__ = ["Entry", "all_entries", "named_in", "names_a_topic"]
