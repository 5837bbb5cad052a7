from tandem_core.component import Component
from tandem_core.hookspecs import hookimpl


@hookimpl
def tandem_components() -> list[Component]:
    parts = {
        "targets": ("targets.stage:Targets", "Finds controls, and names fields after the text beside them."),
        "candidates": ("candidates:Candidates", "Lists what a step's verb can act on."),
        "focus": ("focus.stage:Focus", "Matches labels, roles, ordinals and contexts, and prunes by history."),
        "compiler": ("compiler:Compiler", "Turns steps into actions."),
        "verifier": ("rules:RuleVerifier", "Reads actions back and checks expectations by rule."),
    }
    return [
        Component(stage, "actions", f"tandem_actions.{path}", summary=text) for stage, (path, text) in parts.items()
    ]
