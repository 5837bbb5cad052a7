"""A Tandem grounder that finds text on the screenshot."""
