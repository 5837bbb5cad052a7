"""Comparing texts and names, and what a label or a message says. Nothing here looks at a screen."""
