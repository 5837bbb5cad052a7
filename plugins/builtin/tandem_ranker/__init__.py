"""The embedded ranker."""
