"""MusiXQA, regenerated: pages engraved by MusiXTeX, with questions on their text, notes, layout and chords."""
