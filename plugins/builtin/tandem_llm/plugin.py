"""The components named `llm`. They run on whichever slow model is selected."""

from tandem_core.component import Component
from tandem_core.hookspecs import hookimpl
from tandem_llm.options import AskOptions, PlannerOptions, VerifierOptions


@hookimpl
def tandem_components() -> list[Component]:
    offered = [
        ("planner", "LLMPlanner", PlannerOptions, "Plans free text with the slow model, and repairs failed steps."),
        ("verifier", "LLMVerifier", VerifierOptions, "Rules first, then the slow model's independent verdict."),
        ("requirements", "LLMRequirements", AskOptions, "Lists the requirements in a slow call of its own."),
        ("ranker", "LLMRanker", AskOptions, "Lets the slow model pick: the baseline for a fast model."),
    ]
    return [
        Component(stage, "llm", f"tandem_llm.{stage}:{factory}", options, summary)
        for stage, factory, options, summary in offered
    ]
