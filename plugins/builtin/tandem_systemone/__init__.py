"""The ranker for any /v1/systemone server, and such a server for any ranker."""
