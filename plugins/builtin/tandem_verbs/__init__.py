"""The standard verbs, one module each. `tandem_core.verbs` says what a verb is, and `standard.py` lists them."""
