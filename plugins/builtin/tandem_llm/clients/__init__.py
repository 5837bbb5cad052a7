"""Slow-model clients: any chat completions server, and any program."""
