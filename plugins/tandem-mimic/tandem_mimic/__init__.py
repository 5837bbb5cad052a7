"""Collect traces, then measure and train Tandem's ranker on them."""
