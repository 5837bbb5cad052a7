"""The LLM planner, verifier and requirements extractor, and the clients that they share."""
