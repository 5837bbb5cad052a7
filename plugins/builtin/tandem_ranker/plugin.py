"""Registers the `local` ranker, and declares its options."""

from attrs import frozen

from tandem_core.component import Component, Finding
from tandem_core.hookspecs import hookimpl

__all__ = ["LocalOptions"]


@frozen
class LocalOptions:
    """The `[ranker]` table of the configuration, where `local` is selected."""

    encoder: str | None = None
    """A folder with MiniLM's `tokenizer.json` and `onnx/model_quantized.onnx`, for a machine that is offline."""
    weights: str | None = None
    """A file from `tandem mimic train`. It is loaded only if it has passed the promotion gates."""


@hookimpl
def tandem_components() -> list[Component]:
    summary = "Match labels by spelling and meaning, on this machine and without a key."
    return [Component("ranker", "local", "tandem_ranker.ranker:LocalRanker", LocalOptions, summary)]


@hookimpl
def tandem_doctor() -> list[Finding]:
    from tandem_ranker.model.encoder_files import MODEL, cached

    found = cached() is not None
    detail = "is cached" if found else "(23 MB) will be fetched from Hugging Face when a step first needs it"
    return [Finding("local ranker", found, f"{MODEL} {detail}")]
