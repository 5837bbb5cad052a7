"""Checked delegation to a second agent."""
