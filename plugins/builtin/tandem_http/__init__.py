"""The HTTP transport that every model client shares."""
