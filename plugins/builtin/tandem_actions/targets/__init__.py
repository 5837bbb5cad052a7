"""The targets stage: what on a screen can be operated, and what it is called."""
