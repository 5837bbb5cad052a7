"""Jev as Tandem's fast model."""
