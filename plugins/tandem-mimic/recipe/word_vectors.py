"""Write the ranker's `vectors.npz`: each word as the tuned encoder sees it, then fitted to the rows as a bag of words.

Usage: python word_vectors.py   (after encoder.py; see docs/learning.md)
"""

from collections import Counter
from functools import cache

import numpy as np
import rows
import torch
from contrast import teach
from torch.nn import functional
from vocabulary import WORK, principal

from tandem_ranker.model import encoder, encoder_files, vectors
from tandem_ranker.model.vectors import DIMENSIONS
from tandem_ranker.paths import DATA
from tandem_ranker.text.terms import terms

EPOCHS = 6


def main() -> None:
    torch.manual_seed(0)
    model, _, chinese, _ = torch.load(WORK / "encoder.pt", weights_only=False)
    tokenizer = encoder.tokenizer(encoder_files.fetch(None)[1], chinese)
    screens = rows.screens("encoder")
    with np.load(WORK / "multilingual.npz") as stored:
        general = dict(zip(stored["words"].tolist(), principal(stored["vectors"]), strict=True))
    used = Counter(term for screen in screens for text in screen.texts for term in terms(text))
    lacking = (term for term, count in used.items() if count > 1 and general.keys().isdisjoint(vectors.forms(term)))
    words = sorted(general.keys() | {term.stem for term in lacking if term.kind != "number"})
    tuned = model.embed([encoder.token_ids(tokenizer, word, "other") for word in words]).numpy()
    # The encoder knows little of a Chinese word that no row has, and the multilingual model does.
    second = np.stack([general.get(word, np.zeros(DIMENSIONS, np.float32)) for word in words])
    start = principal(np.hstack([vectors.unit(tuned - tuned.mean(axis=0)), 0.6 * second]))
    start *= np.array([[vectors.weights(terms(word)).max(initial=0.25)] for word in words])

    places = {word: place for place, word in enumerate(words)}
    table = torch.nn.EmbeddingBag.from_pretrained(functional.pad(torch.tensor(start), (0, 0, 0, 1)), False, mode="sum")
    table.sparse = True
    table.padding_idx = len(words)

    @cache
    def bag(text: str) -> list[int]:
        return [next((places[form] for form in vectors.forms(t) if form in places), len(words)) for t in terms(text)]

    def embed(asked: list[tuple[str, str]]) -> torch.Tensor:
        bags = [bag(text) for text, _ in asked]
        starts = torch.tensor([0, *map(len, bags[:-1])]).cumsum(0)
        return functional.normalize(table(torch.tensor([place for each in bags for place in each]), starts))

    teach(embed, [torch.optim.SparseAdam([table.weight], 0.004)], screens, EPOCHS, batch=4)
    fitted = table.weight.detach().numpy()
    # A random rotation spreads each vector evenly over the axes, so that four bits an axis are enough.
    turned = vectors.unit(fitted) @ np.linalg.qr(np.random.default_rng(0).normal(size=(DIMENSIONS, DIMENSIONS)))[0]
    np.savez_compressed(
        DATA / "vectors.npz",
        version=1,
        words=np.frombuffer("\n".join(words).encode(), np.uint8),
        vectors=np.round(turned * DIMENSIONS**0.5 * 2.6).clip(-7, 7).astype(np.int8),
        lengths=np.linalg.norm(fitted, axis=1).astype(np.float16),
    )


if __name__ == "__main__":
    main()
