"""Kev as Tandem's fast model."""
