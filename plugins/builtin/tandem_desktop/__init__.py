"""The Linux desktop executor."""
