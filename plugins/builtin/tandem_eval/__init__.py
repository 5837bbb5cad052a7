"""Benchmarks over a matrix of models."""
