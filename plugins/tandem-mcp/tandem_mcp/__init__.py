"""Tandem as an MCP server."""
