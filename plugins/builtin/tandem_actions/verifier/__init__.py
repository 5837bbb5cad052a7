"""The verifier stage: whether a step, and then the whole run, did what it should."""
