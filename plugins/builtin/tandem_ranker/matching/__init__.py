"""Matching a step with labels by rules: equal labels, spelling, synonyms, and objections to look-alikes."""
