"""Targets, candidates, focus, compilation and rule checks."""
