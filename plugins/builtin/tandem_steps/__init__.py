"""The step language and the keyless planner."""
