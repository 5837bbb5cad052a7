"""Carrying out actions with the pointer and the keyboard, and noticing what they lead to."""
