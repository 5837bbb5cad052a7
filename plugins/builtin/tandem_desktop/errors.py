"""The two ways in which an action falls short."""


class Rejected(Exception):
    """Nothing was done."""


class Failed(Exception):
    """It went wrong, perhaps after having an effect."""
