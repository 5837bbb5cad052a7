"""From a text to terms: spelling, the lexicon of interface words, and the senses of each term."""
