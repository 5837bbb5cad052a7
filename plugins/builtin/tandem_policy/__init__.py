"""The safe defaults, as guards on every action."""
