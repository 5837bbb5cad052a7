"""A static replay and comparison site."""
