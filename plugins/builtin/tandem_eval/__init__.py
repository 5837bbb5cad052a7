"""`tandem eval`: benchmarks run over a matrix of slow and fast models."""
