"""OpenAI, and any server that speaks its chat completions: Ollama, vLLM, llama.cpp, OpenRouter."""

from tandem_core.context import Context
from tandem_core.errors import UsageError
from tandem_http.service import Service
from tandem_llm.clients.chat import ChatModel, Dialect, judge_chat
from tandem_llm.clients.options import OpenAIOptions

SERVICE = Service("The model server", "model", ("https://api.openai.com/v1",), "OPENAI_API_KEY", "at_home", judge_chat)


def build(options: OpenAIOptions, context: Context) -> ChatModel:
    hosted = SERVICE.is_home(SERVICE.url(options))
    if hosted and not options.model and SERVICE.key(options, context.secrets):
        raise UsageError("OpenAI needs a model's name. Add --set model.model=NAME.")
    # OpenAI's newer models refuse `max_tokens`, and other servers ignore its successor without a word.
    dialect = Dialect(SERVICE, {"off": "none"}, without=frozenset({"max_tokens"} if hosted else ()), guess=True)
    return ChatModel(options, context, dialect, temperature=options.temperature)
