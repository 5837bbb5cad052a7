"""Sentence embeddings from MiniLM, through ONNX."""

import threading
from collections import OrderedDict
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from tandem_core.errors import BackendError
from tandem_local.model_files import MODEL, fetch
from tandem_local.vectors import Floats, unit

MAX_TOKENS = 48
CACHED_TEXTS = 10_000  # 15 MB


class Encoder:
    """The model is fetched and loaded on the first text."""

    def __init__(self, folder: Path | None) -> None:
        self._folder = folder
        self._cache: OrderedDict[str, Floats] = OrderedDict()
        self._lock = threading.Lock()

    @cached_property
    def _model(self) -> tuple[Any, Any]:
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        network, vocabulary = fetch(self._folder)
        options = onnxruntime.SessionOptions()
        # A few short texts gain nothing from more threads, which would spin beside the browser.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 4
        try:
            session = onnxruntime.InferenceSession(str(network), options, providers=["CPUExecutionProvider"])
            tokenizer = Tokenizer.from_file(str(vocabulary))
            tokenizer.truncation, tokenizer.padding = Truncation(max_length=MAX_TOKENS), None
            return tokenizer.compile(), session
        except Exception as error:  # onnxruntime's errors share no other base class.
            raise BackendError(
                f"The copy of {MODEL} in {vocabulary.parent} is damaged: {error}. Delete it and fetch it again."
            ) from error

    def embed(self, texts: Sequence[str]) -> Floats:
        with self._lock:
            return np.stack([self._embed(text[: MAX_TOKENS * 8]) for text in texts])

    def _embed(self, text: str) -> Floats:
        """One text at a time: the quantised model's scales span a batch, so a batch would change each result."""
        if text not in self._cache:
            tokenizer, session = self._model
            ids = np.array([tokenizer.encode(text.encode(errors="replace").decode()).ids], np.int64)
            inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
            self._cache[text] = unit(session.run(None, inputs)[0][0].mean(axis=0))
            if len(self._cache) > CACHED_TEXTS:
                self._cache.popitem(last=False)
        self._cache.move_to_end(text)
        return self._cache[text]
