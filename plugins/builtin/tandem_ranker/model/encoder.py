"""Embeddings of steps and labels: MiniLM from the Hub, with Tandem's own changes to it, through ONNX."""

import hashlib
import threading
from collections import OrderedDict
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, get_args

import numpy as np

from tandem_core.errors import BackendError
from tandem_ranker.model.encoder_files import DIGESTS, MODEL, REVISION, fetch
from tandem_ranker.model.vectors import Floats, unit
from tandem_ranker.paths import DATA
from tandem_ranker.text.roles import Family
from tandem_ranker.text.spelling import plain

Kind = Literal["step"] | Family
"""What a text is: a step, or the label of a control of that family."""
KINDS: tuple[Kind, ...] = ("step", *get_args(Family))
TUNED = DATA / "encoder.onnx"
"""Holds the changes and the Chinese words. It refers to MiniLM's weights by their places in the file `BASE`."""
BASE = "minilm"
MAX_TOKENS = 20
MAX_CHARACTERS = MAX_TOKENS * 12
CACHED_TEXTS = 10_000  # 15 MB


def tokenizer(vocabulary: Path, chinese: list[str]) -> Any:
    from tokenizers import Tokenizer, Truncation

    made = Tokenizer.from_file(str(vocabulary))
    made.truncation = Truncation(max_length=MAX_TOKENS)
    made.padding = None
    made.add_tokens(chinese)
    return made.compile()


def token_ids(compiled: Any, text: str, kind: Kind) -> list[int]:
    """MiniLM's leading [CLS] token is replaced by one that says what kind of text follows."""
    valid = plain(text).encode(errors="replace").decode()  # The tokenizer refuses a lone surrogate.
    return [1 + KINDS.index(kind), *compiled.encode(valid).ids[1:]]


class Encoder:
    """The model is fetched and loaded on the first text."""

    def __init__(self, folder: Path | None) -> None:
        self._folder = folder
        self._cache: OrderedDict[tuple[str, Kind], Floats] = OrderedDict()
        self._lock = threading.Lock()

    @cached_property
    def _model(self) -> tuple[Any, Any]:
        """The tokenizer and the ONNX session."""
        import onnxruntime

        paths = fetch(self._folder)
        contents = [path.read_bytes() for path in paths]
        for path, content, digest in zip(paths, contents, DIGESTS, strict=True):
            if hashlib.sha256(content).hexdigest() != digest:
                raise BackendError(
                    f"{path} is damaged, or not from revision {REVISION[:7]} of {MODEL}. Delete it and fetch it again."
                )
        options = onnxruntime.SessionOptions()
        # A few short texts gain nothing from more threads, which would spin beside the browser.
        options.intra_op_num_threads = 1
        options.inter_op_num_threads = 1
        options.log_severity_level = 4
        network, _ = contents
        options.add_external_initializers_from_files_in_memory([BASE], [network], [len(network)])
        session = onnxruntime.InferenceSession(TUNED.read_bytes(), options, providers=["CPUExecutionProvider"])
        _, vocabulary = paths
        chinese = session.get_modelmeta().custom_metadata_map["words"].split()
        return tokenizer(vocabulary, chinese), session

    def embed(self, texts: Sequence[tuple[str, Kind]]) -> Floats:
        """A unit vector for each text."""
        with self._lock:
            return np.stack([self._embed((text[:MAX_CHARACTERS], kind)) for text, kind in texts])

    def _embed(self, text: tuple[str, Kind]) -> Floats:
        """One text at a time: the quantised model's scales span a batch, so a batch would change each result."""
        if text not in self._cache:
            compiled, session = self._model
            ids = np.array(token_ids(compiled, *text), np.int64)
            self._cache[text] = unit(session.run(None, {"ids": ids})[0])
            if len(self._cache) > CACHED_TEXTS:
                self._cache.popitem(last=False)
        self._cache.move_to_end(text)
        return self._cache[text]
