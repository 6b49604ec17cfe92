"""From a musician's words to terms: bars, pitches, values, signs and plain words with their synonyms merged."""
