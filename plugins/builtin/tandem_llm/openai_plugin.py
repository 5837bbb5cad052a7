"""The model `openai`."""

from tandem_core.component import Component
from tandem_core.hookspecs import hookimpl
from tandem_llm.clients.options import OpenAIOptions


@hookimpl
def tandem_components() -> list[Component]:
    summary = "Any OpenAI-compatible server: OpenAI, Ollama, vLLM, llama.cpp, OpenRouter."
    return [Component("model", "openai", "tandem_llm.clients.openai:build", OpenAIOptions, summary)]
