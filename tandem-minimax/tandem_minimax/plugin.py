"""MiniMax as a model, and as the LLM planner on that model."""

from attrs import frozen

from tandem_core.component import Component
from tandem_core.hookspecs import hookimpl
from tandem_llm.clients.options import RegionalOptions
from tandem_llm.options import PlannerOptions


@frozen(kw_only=True)
class MiniMaxOptions(RegionalOptions):
    model: str = "MiniMax-M3.1-Flash"


@hookimpl
def tandem_components() -> list[Component]:
    planner = "tandem_llm.planner:LLMPlanner"
    return [
        Component("model", "minimax", "tandem_minimax.dialect:build", MiniMaxOptions, "MiniMax's M series."),
        Component("planner", "minimax", planner, PlannerOptions, "The LLM planner on MiniMax.", model="minimax"),
    ]
