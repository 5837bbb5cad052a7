"""Carrying out each kind of action. dispatch.py picks the module for it."""
