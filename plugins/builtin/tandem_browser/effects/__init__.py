"""What actions set off: writes and loads. tracker.py gathers them for the receipts."""
