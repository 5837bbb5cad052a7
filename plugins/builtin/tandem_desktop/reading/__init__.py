"""Reading elements from the live accessibility bus."""
