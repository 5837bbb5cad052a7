"""The ranker `systemone`."""

from tandem_core.component import Component
from tandem_core.hookspecs import hookimpl
from tandem_systemone.options import ChoiceOptions


@hookimpl
def tandem_components() -> list[Component]:
    summary = "Any /v1/systemone server: llama.cpp, Ollama, vLLM, Laya, tandem serve."
    return [Component("ranker", "systemone", "tandem_systemone.ranker:SystemOneRanker", ChoiceOptions, summary)]
