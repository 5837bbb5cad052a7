"""Saved workflows, and running one for each row of a table."""
