"""Tune MiniLM to interface words, teach it Chinese, and write the changes as the ranker's `encoder.onnx`.

Usage: python encoder.py   (after vocabulary.py; see docs/learning.md)
"""

from collections import Counter
from functools import cache

import numpy as np
import onnx
import rows
import torch
from bert import LINEARS, WIDTH, Bert
from contrast import teach
from graph import write_graph
from torch.nn import functional
from vocabulary import WORK

from tandem_ranker.model import encoder, encoder_files
from tandem_ranker.text import spelling

RANK = 32
EPOCHS = 4
TUNED_FROM = 4
"""A token that occurs less often in the rows keeps MiniLM's embedding, and so takes no room."""


def base_state(model: onnx.ModelProto) -> tuple[dict[str, torch.Tensor], list[str]]:
    """The weights that users fetch, under Hugging Face's names, and the file's own name for each matrix."""
    stored = {tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in model.graph.initializer}

    def restored(name: str) -> np.ndarray:
        whole = stored[f"{name}_quantized"].astype(np.float32)
        return (whole - stored[f"{name}_zero_point"]) * stored[f"{name}_scale"]

    matrices = [n.input[1].removesuffix("_quantized") for n in model.graph.node if n.op_type == "MatMulInteger"]
    state = {name: array for name, array in stored.items() if name.endswith((".bias", "Norm.weight"))}
    for name in (f"embeddings.{part}_embeddings.weight" for part in ("word", "position", "token_type")):
        state[name] = restored(name)
    for number, name in enumerate(matrices):
        layer, part = divmod(number, len(LINEARS))
        state[f"encoder.layer.{layer}.{LINEARS[part]}.weight"] = restored(name).T
    return {name: torch.tensor(array).contiguous() for name, array in state.items()}, matrices


def with_chinese(table: torch.Tensor, ids: dict[str, int], chinese: list[str]) -> torch.Tensor:
    """A Chinese word starts as a blend of the English words that the multilingual model puts nearest to it."""
    with np.load(WORK / "multilingual.npz") as stored:
        space = dict(zip(stored["words"].tolist(), torch.tensor(stored["vectors"]), strict=True))
    english = [word for word in space if word.isascii() and word in ids]
    ours, theirs = (torch.stack([space[word] for word in words]) for words in (chinese, english))
    near, which = (functional.normalize(ours - ours.mean(0)) @ functional.normalize(theirs - theirs.mean(0)).T).topk(10)
    known = table[[ids[word] for word in english]]
    blend = functional.normalize(((near * 20).softmax(1)[:, :, None] * known[which]).sum(1))
    table = torch.cat([table, torch.zeros(max(ids.values()) + 1 - len(table), WIDTH)])
    table[[ids[word] for word in chinese]] = blend * known.norm(dim=1)[which].mean(1, keepdim=True)
    table[1 : 1 + len(encoder.KINDS)] = table[ids["[CLS]"]]
    return table


def main() -> None:
    torch.manual_seed(0)
    network, vocabulary = encoder_files.fetch(None)
    screens = rows.screens("encoder")
    texts = [text for screen in screens for text in screen.texts]
    written = set("".join(texts))
    with np.load(WORK / "multilingual.npz") as stored:
        chinese = [w for w in stored["words"].tolist() if spelling.is_han(w) and len(w) < 4 and written >= set(w)]
    tokenizer = encoder.tokenizer(vocabulary, chinese)
    tokens = cache(lambda text, kind: encoder.token_ids(tokenizer, text, kind))
    ids = tokenizer.get_vocab() | {word: tokens(word, "step")[1] for word in chinese}
    counts = Counter(token for text in texts for token in tokens(text, "step"))
    own = {token for token, count in counts.items() if count >= TUNED_FROM} | {ids[word] for word in chinese}
    own = sorted(own | set(range(1, 1 + len(encoder.KINDS))))

    state, matrices = base_state(onnx.load(network))
    table = state["embeddings.word_embeddings.weight"] = with_chinese(
        state["embeddings.word_embeddings.weight"], ids, chinese
    )
    model = Bert(state, RANK, encoder.MAX_TOKENS)
    learns = torch.zeros(len(table), dtype=torch.bool)
    learns[own] = True
    hook = model.words.register_forward_hook(lambda _, given, x: torch.where(learns[given[0], None], x, x.detach()))
    dense = [parameter for parameter in model.parameters() if parameter is not model.words.weight]
    optimizers = [torch.optim.AdamW(dense, 1.5e-3, fused=True), torch.optim.SparseAdam([model.words.weight], 3e-3)]
    optimizers[0].register_step_pre_hook(lambda *_: torch.nn.utils.clip_grad_norm_(dense, 1.0) and None)
    teach(lambda asked: model([tokens(*each) for each in asked]), optimizers, screens, EPOCHS, batch=3)
    hook.remove()
    torch.save((model, own, chinese, matrices), WORK / "encoder.pt")
    write_graph(model, own, chinese, network, matrices)


if __name__ == "__main__":
    main()
