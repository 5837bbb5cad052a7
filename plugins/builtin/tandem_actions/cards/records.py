"""From cards to records. A card has no column headers, so a part goes by its label or else by what it holds."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from attrs import evolve

from tandem_actions.cards.columns import line_up
from tandem_actions.cards.parts import Card, Part
from tandem_actions.screen.layout import ALIGNED, gap_right, same_line

WORD_GAP = 6
TITLE_REACH = 3
"""A link that comes later than this in its card is not the card's title."""


def card_records(cards: Sequence[Card]) -> list[dict[str, str]]:
    """One record a card, all with the same keys: `title`, `url`, the labels, then `price`, `date`, `text` and so on."""
    counts = Counter(label for card in cards for label in {part.likely_label for part in card})
    # Without a colon, a text that a few cards share is a value, such as a customer's name.
    bare = {part.likely_label for card in cards for part in card if part.role == "pair"}
    common = {label for label, count in counts.items() if label and count >= min(len(cards), 2)}
    common -= {label for label in bare if counts[label] * 2 <= len(cards)}
    records: list[dict[str, str]] = []
    unlabelled: list[list[Part]] = []
    for card in cards:
        record, rest = _named_parts(card, common)
        records.append(record)
        unlabelled.append(_as_sentences(rest))
    keys = dict.fromkeys(["title", *(key for record in records for key in record)], "")
    for column in line_up(unlabelled):
        key = _free_key(column.name, keys)
        keys[key] = ""
        for index, part in column.parts.items():
            records[index][key] = part.text
    for key in ("title", "url"):
        if not any(record[key] for record in records):
            keys.pop(key, None)
    return [{key: record.get(key, "") for key in keys} for record in records]


def _named_parts(card: Card, common: set[str]) -> tuple[dict[str, str], list[Part]]:
    """The title, the address and whatever has a label. And the other parts."""
    # One text that never changes, such as `In stock`, may just happen to stand before another.
    has_pairs = sum(part.role == "pair" and part.likely_label in common for part in card) > 1
    parts = [piece for part in card for piece in _unpaired(part, has_pairs and part.likely_label in common)]
    if has_pairs:  # A label whose value is empty stands alone.
        parts = [part for part in parts if part.label or part.role != "text" or part.text not in common]
    title = _title_of(parts)
    urls = (part.url for part in (title, *parts) if part and part.url)
    record = {"title": title.text if title else "", "url": next(urls, "")}
    rest = []
    for part in parts:
        if part is title or not part.text:
            continue
        if part.label:
            record[_free_key(part.label, record)] = part.text
        elif part.likely_label in common:
            value = part.text.removeprefix(part.likely_label).lstrip(" :：") or part.text
            record[_free_key(part.likely_label, record)] = value
        else:
            rest.append(part)
    return record, rest


def _unpaired(part: Part, is_labelled: bool) -> list[Part]:
    if part.role != "pair":
        return [part]
    value = part.text.removeprefix(f"{part.likely_label}\n")
    if is_labelled:
        return [Part(value, "text", part.place, label=part.likely_label)]
    return [
        Part(part.likely_label, "text", part.place),
        Part(value, "link" if part.url else "text", part.place, part.url),
    ]


def _title_of(parts: list[Part]) -> Part | None:
    texts = [part for part in parts if part.text and part.role in ("heading", "link", "text")]
    unlabelled = [part for part in texts if not part.label]
    headings = (part for part in texts if part.role == "heading")
    links = (part for part in unlabelled[:TITLE_REACH] if part.role == "link" and not _runs_into(part, unlabelled))
    return next(headings, None) or next(links, None) or next(iter(unlabelled), None)


def _runs_into(link: Part, parts: list[Part]) -> bool:
    """Whether it is inside a sentence, as the name in `by Ann Lee` is."""
    return any(part is link and before.kind == "text" and _adjoin(before, part) for before, part in pairwise(parts))


def _adjoin(first: Part, second: Part) -> bool:
    return same_line(first.place, second.place) and -ALIGNED <= gap_right(first.place, second.place) <= WORD_GAP


def _as_sentences(parts: list[Part]) -> list[Part]:
    """A link cuts the text around it into pieces."""
    merged: list[Part] = []
    for before, part in pairwise([None, *parts]):
        assert part
        if before and "link" in (before.role, part.role) and _adjoin(before, part):
            gap = "" if part.text[0] in ",.;:)，。" else " "
            merged[-1] = evolve(merged[-1], text=merged[-1].text + gap + part.text)
        else:
            merged.append(part)
    return merged


def _free_key(wanted: str, taken: dict[str, str]) -> str:
    numbered = (f"{wanted} {number}" for number in range(2, len(taken) + 3))
    return wanted if wanted not in taken else next(key for key in numbered if key not in taken)
