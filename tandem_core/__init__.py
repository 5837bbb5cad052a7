"""Tandem's core. Importing it loads nothing; start from `tandem_core.api`."""
