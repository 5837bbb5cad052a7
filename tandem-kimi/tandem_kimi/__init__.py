"""Kimi as Tandem's slow model."""
