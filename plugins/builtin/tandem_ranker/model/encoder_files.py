"""Where the encoder's files are, and fetching them on first need."""

from pathlib import Path

from tandem_core.errors import BackendError

MODEL = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
FILES = ("onnx/model_quantized.onnx", "tokenizer.json")
DIGESTS = (
    "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
)


def cached() -> list[Path] | None:
    from huggingface_hub import try_to_load_from_cache

    found = [try_to_load_from_cache(MODEL, name, revision=REVISION) for name in FILES]
    paths = [Path(path) for path in found if isinstance(path, str)]
    return paths if len(paths) == len(FILES) else None


def fetch(folder: Path | None) -> list[Path]:
    """The network and the vocabulary: from `folder`, else from the cache, and only then from the Hub."""
    if folder:
        return [folder / name for name in FILES]
    if paths := cached():
        return paths
    from huggingface_hub import hf_hub_download

    try:
        return [Path(hf_hub_download(MODEL, name, revision=REVISION)) for name in FILES]
    except Exception as error:  # The Hub's client raises its own errors, its transport's and the disk's.
        raise BackendError(
            f"The local ranker needs {MODEL} (23 MB) to compare meanings, and could not fetch it from Hugging Face "
            f"({type(error).__name__}). Connect once, set ranker.encoder to a folder with a copy, "
            "or write the label as it is on the screen."
        ) from error
