"""Tandem on OSWorld: executor, tree reader, agent and benchmarks."""
