"""Kimi as a model, and as the LLM planner on that model."""

from attrs import frozen

from tandem_core.component import Component
from tandem_core.hookspecs import hookimpl
from tandem_llm.clients.options import RegionalOptions
from tandem_llm.options import PlannerOptions


@frozen(kw_only=True)
class KimiOptions(RegionalOptions):
    model: str = "kimi-k3"


@hookimpl
def tandem_components() -> list[Component]:
    planner = "tandem_llm.planner:LLMPlanner"
    return [
        Component("model", "kimi", "tandem_kimi.dialect:build", KimiOptions, "Moonshot AI's Kimi."),
        Component("planner", "kimi", planner, PlannerOptions, "The LLM planner on Kimi.", model="kimi"),
    ]
