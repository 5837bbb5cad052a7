"""The focus stage: which of the candidates a step's words name."""
