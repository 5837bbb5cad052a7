"""Spread Tandem's evaluation episodes over a Ray cluster."""
