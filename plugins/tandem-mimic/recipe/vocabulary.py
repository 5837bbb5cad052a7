"""Rebuild the local ranker's `words.txt.gz`, and note where a multilingual model puts each word.

Usage: python vocabulary.py [FOLDER THAT HOLDS dict/ AND wordnet/]   (see docs/learning.md)
"""

import gzip
import json
import re
import sys
from collections import Counter, defaultdict
from importlib.resources import files
from pathlib import Path

import numpy as np
import rows
from bert import Bert
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from tokenizers import Tokenizer

from tandem_ranker.model.vectors import DIMENSIONS, unit
from tandem_ranker.paths import DATA
from tandem_ranker.text import lexicon, spelling

MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
WORK = Path(__file__).with_name("build")
SENSES = 4  # WordNet lists a word's senses by frequency; the rare ones make false synonyms.


def pieces(model: str) -> list[str]:
    """A tokenizer's vocabulary, which serves as a list of frequent words."""
    vocabulary = json.loads(Path(hf_hub_download(model, "tokenizer.json")).read_text())["model"]["vocab"]
    return [(piece if isinstance(piece, str) else piece[0]).lstrip("▁") for piece in vocabulary]


def chinese_words() -> list[str]:
    entries = [line.split() for line in (files("jieba") / "dict.txt").read_text().splitlines()]
    written = "".join(words for screen in rows.screens("encoder") for words, _ in screen.steps)
    used = Counter(written[at : at + 2] for at in range(len(written)))
    on_the_web = set(pieces(MODEL))
    return [
        word
        for word, count, tag in entries
        if re.fullmatch(f"[{spelling.HAN}]{{1,4}}", word)
        and (word in on_the_web or not tag.startswith("nr"))
        and int(count) >= (20 if used[word] > 3 else 100 if word in on_the_web else 1200)
    ]


def multilingual(words: list[str]) -> np.ndarray:
    model = Bert(load_file(hf_hub_download(MODEL, "model.safetensors")))
    tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
    tokenizer.padding = None
    return model.embed([each.ids for each in tokenizer.compile().encode_batch(words)]).numpy()


def principal(vectors: np.ndarray) -> np.ndarray:
    centred = vectors - vectors.mean(axis=0)
    return unit(centred @ np.linalg.svd(centred, full_matrices=False)[2][:DIMENSIONS].T)


def wordnet(folder: Path, vectors: dict[str, np.ndarray]) -> dict[str, set[str]]:
    """Groups of synonyms and of words with one root, where the encoder agrees that they are close."""
    usual = set()
    for part in ("noun", "verb", "adj", "adv"):
        for line in (folder / f"index.{part}").read_text().splitlines():
            if (fields := line.split())[0] in vectors and not line.startswith(" "):
                usual |= {(fields[0], fields[1] + offset) for offset in fields[-int(fields[2]) :][:SENSES]}
    members = defaultdict(set)
    links = []
    for word, synset in usual:
        members[synset].add(word)
    for part, letter in (("noun", "n"), ("verb", "v"), ("adj", "a"), ("adv", "r")):
        for line in (folder / f"data.{part}").read_text().splitlines():
            links += [(letter + line[:8], kind + to) for to, kind in re.findall(r" [+\\] (\d{8}) ([nvar]) ", line)]
    pairs = {(a, b) for words in members.values() for a in words for b in words}
    pairs |= {(a, b) for one, other in links for a in members[one] for b in members[other] if a[:4] == b[:4]}
    related = defaultdict(set)
    for a, b in pairs:
        if a != b and vectors[a] @ vectors[b] > 0.6:
            related[min(a, b)].add(max(a, b))
    return related


def noun_form(word: str) -> str:
    """Marketing is not a form of market, so a word in -ing keeps a vector of its own."""
    return word if word.endswith("ing") else spelling.stem(word)


def write_words(names: set[str], common: set[str], related: dict[str, set[str]]) -> None:
    lines = [" ".join([word, *sorted(related.get(word, ()))]) for word in sorted(common)]
    text = "\n".join(["tandem.words 1", " ".join(sorted(names)), *lines])
    (DATA / "words.txt.gz").write_bytes(gzip.compress(text.encode(), mtime=0))
    for cached in (spelling.dictionary, spelling.singular, spelling.stem):
        cached.cache_clear()


def main(share: Path) -> None:
    listed = [spelling.plain(w) for w in (share / "dict/american-english").read_text().split() if "'" not in w]
    names = {word.lower() for word in listed if not word.islower()}
    chinese = chinese_words()
    frequent = pieces("Xenova/all-MiniLM-L6-v2")
    common = {word for word in listed if word.islower()} | set(chinese)
    names |= {word for word in frequent if word.isascii() and word.isalpha() and len(word) > 3} - common
    write_words(names, common, {})
    english = [word for word in frequent if word in common and len(word) > 2]
    phrases = [phrase for _, core, loose in lexicon.lines() for phrase in core + loose]
    characters = {character for word in chinese + phrases for character in word if spelling.is_han(character)}
    words = sorted(
        {form(w) for w in english for form in (spelling.stem, noun_form)}.union(chinese, phrases, characters)
    )

    full = multilingual(words)
    WORK.mkdir(exist_ok=True)
    np.savez(WORK / "multilingual.npz", words=words, vectors=full)
    reduced = principal(full)
    write_words(names, common, wordnet(share / "wordnet", dict(zip(words, reduced, strict=True))))


if __name__ == "__main__":
    main(Path(sys.argv[1] if len(sys.argv) > 1 else "/usr/share"))
