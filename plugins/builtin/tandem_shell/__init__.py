"""The executor of the CLI route."""
