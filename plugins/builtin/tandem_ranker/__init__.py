"""The `local` ranker, which chooses a step's target on this machine. Start reading at `ranker`.

Public modules: `plugin`, `ranker`, `weights`, `training` and `operations`.

The subpackages are internal, and each builds on the one before:

- `text` splits a text into terms, and looks up their senses.
- `matching` compares a step's terms with a label's, by rules.
- `model` scores what the rules leave open. Only this one needs numpy.
"""
