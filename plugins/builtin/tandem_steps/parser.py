"""The one parser of the step language: text to sentences, and those to steps, with their blocks and includes."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from attrs import define, evolve

from tandem_core.blocks import is_loop_value, marker
from tandem_core.errors import UsageError
from tandem_core.one_time_codes import secret_behind
from tandem_core.plan import PLACEHOLDER, Step
from tandem_core.task import Author
from tandem_core.vocabulary import Vocabulary
from tandem_steps import blocks
from tandem_steps.conditions import parse_condition
from tandem_steps.includes import Includes
from tandem_steps.lexer import Sentence, sentences
from tandem_steps.sentence import NotAStep, parse_sentence

__all__ = ["NotAStep", "parse"]

MAX_STEPS = 10_000

_ASK = re.compile("ask ", re.IGNORECASE)


def parse(
    text: str,
    *,
    verbs: Iterable[Any] = (),
    known: Iterable[str] | None = None,
    author: Author = "user",
    includes: Includes | None = None,
    inside: Sequence[Step] = (),
) -> tuple[Step, ...]:
    """Parse all of `text`. `verbs` are the plugins' components, as in `context.verbs`.

    If `known` names the variables, any other `{{name}}` must come from an earlier `read` or from a loop.
    Without `includes`, no file is read. `inside` are the heads of the loops that the steps are to run in.
    """
    parser = _Parser(Vocabulary(verbs), None if known is None else set(known), includes, inside)
    parser.read(text, author)
    return tuple(parser.steps)


@define
class _OpenBlock:
    head: Step
    body_starts: int
    depth_of_file: int
    is_else_if: bool = False
    """It has no `end` of its own."""
    has_else: bool = False


class _Parser:
    def __init__(
        self, vocabulary: Vocabulary, known: set[str] | None, includes: Includes | None, inside: Sequence[Step]
    ) -> None:
        self.steps: list[Step] = []
        self._vocabulary = vocabulary
        self._known = known
        self._includes = includes
        self._inside = inside
        self._open: list[_OpenBlock] = []
        self._main_file = includes.task.file if includes else ""
        self._files: list[str] = []
        """The included files that are being read, the outermost first."""

    def read(self, text: str, author: Author) -> None:
        with self._naming_the_file():
            all_sentences = list(sentences(text))
        for sentence in all_sentences:
            self._read_sentence(sentence, author)
            if len(self.steps) > MAX_STEPS:
                raise UsageError(f"{self._place(sentence.line)}: there are more than the limit of {MAX_STEPS:,} steps.")
        if unclosed := self._innermost:
            head = unclosed.head
            raise UsageError(f"{self._place(head.line, always_file=True)}: `{head.source[:200]}` has no `end`.")

    def _read_sentence(self, sentence: Sentence, author: Author) -> None:
        asks = _ASK.match(sentence.words)
        words = sentence.words[asks.end() :] if asks else sentence.words
        author = "model" if asks else author
        is_structure = blocks.is_structure(words) and not self._is_a_macro(sentence, words)
        if is_structure and (include := blocks.INCLUDE.fullmatch(words)):
            return self._include(sentence, sentence.text(include[1]), author)
        with self._blaming(sentence, always_file=is_structure):
            if is_structure:
                return self._read_block_line(sentence, words, author)
            for step in parse_sentence(sentence, self._vocabulary, author):
                self._add(step, sentence, step.author)
        return None

    def _is_a_macro(self, sentence: Sentence, words: str) -> bool:
        return any(macro.parse(sentence.written(words)) for macro in self._vocabulary.macros)

    # Blocks

    def _read_block_line(self, sentence: Sentence, words: str, author: Author) -> None:
        if end := blocks.END.fullmatch(words):
            self._close(sentence, author, said=end[1])
        elif otherwise := blocks.ELSE.fullmatch(words):
            self._begin_else(sentence, author, further_if=otherwise[1])
        elif blocks.ONCE.fullmatch(words):
            if self._open or self._inside:
                raise UsageError("`once` cannot stand inside another block")
            self._add(marker("once"), sentence, author)
        elif until := blocks.UNTIL.fullmatch(words):
            condition = parse_condition(sentence, until[1], self._vocabulary)
            limit = blocks.round_limit(until[2] or until[3])
            self._add(evolve(condition, block="until", max_rounds=limit), sentence, author)
        elif branch := blocks.IF.fullmatch(words):
            self._add(evolve(parse_condition(sentence, branch[1], self._vocabulary), block="if"), sentence, author)

    def _begin_else(self, sentence: Sentence, author: Author, further_if: str | None) -> None:
        block = self._innermost
        if block is None or block.head.block != "if" or block.has_else:
            inner = f". The open block is `{block.head.source[:200]}` on line {block.head.line}" if block else ""
            raise UsageError(f"it belongs to no `if`{inner}")
        block.has_else = True
        self._add(marker("else"), evolve(sentence, source="else") if further_if else sentence, author)
        if further_if:
            self._read_block_line(evolve(sentence, source=sentence.written(further_if)), further_if, author)
            self._open[-1].is_else_if = True

    def _close(self, sentence: Sentence, author: Author, said: str | None) -> None:
        block = self._innermost
        if block is None:
            raise UsageError("there is no open block to end")
        if said and blocks.ENDED_BLOCKS[said.lower()] != block.head.block:
            raise UsageError(f"the open block is `{block.head.source[:200]}` on line {block.head.line}")
        if block.head.is_loop:
            blocks.check_body(block.head, self.steps[block.body_starts :])
        while self._open.pop().is_else_if:
            self._add(marker("end"), sentence, author)
        self._add(marker("end"), sentence, author)

    @property
    def _innermost(self) -> _OpenBlock | None:
        """A block ends in the file in which it began."""
        return next((block for block in self._open[-1:] if block.depth_of_file == len(self._files)), None)

    def _add(self, step: Step, sentence: Sentence, author: Author) -> None:
        loops = [head for head in (*self._inside, *(block.head for block in self._open)) if head.block == "each"]
        step = blocks.with_items(step, sentence.words, [head.name or "" for head in loops if head.target])
        if step.block or self._files:
            file = self._files[-1] if self._files else ""
            step = evolve(step, source=sentence.source, line=sentence.line, author=author, file=file)
        if self._known is not None:
            _require_values(step, self._known, [head.name for head in loops])
            if not step.block:
                self._known.add(step.name or "")
        self.steps.append(step)
        if step.opens_block:
            if step.optional:
                raise UsageError("a block cannot be tried. Put it inside an `if`")
            if sum(not block.is_else_if for block in self._open) >= blocks.MAX_DEPTH:
                raise UsageError(f"blocks are nested deeper than the limit of {blocks.MAX_DEPTH}")
            self._open.append(_OpenBlock(step, len(self.steps), len(self._files)))

    # Includes

    def _include(self, sentence: Sentence, name: str, author: Author) -> None:
        with self._blaming(sentence, always_file=True):
            if self._includes is None:
                raise UsageError("no file can be included here")
            if PLACEHOLDER.search(name):
                raise UsageError("a file is included before any step runs, so its name cannot hold a {{value}}")
            chain = [self._main_file, *self._files]
            path = self._includes.path_of(name, chain[-1])
            if self._includes.real_path(path) in map(self._includes.real_path, filter(None, chain)):
                raise UsageError(f"the includes run in a circle: {' → '.join(filter(None, [*chain, path]))}")
            if len(self._files) >= blocks.MAX_DEPTH:
                raise UsageError(f"includes are nested deeper than the limit of {blocks.MAX_DEPTH}")
            text = self._includes.read(path, author)
        self._files.append(path)
        self.read(text, author)
        self._files.pop()

    # Messages

    def _place(self, line: int, always_file: bool = False) -> str:
        """An included file is always named. The main one is named where it could be mistaken for one of those."""
        file = self._files[-1] if self._files else self._main_file if always_file else ""
        return f"{file}, line {line}" if file else f"Line {line}"

    @contextmanager
    def _blaming(self, sentence: Sentence, always_file: bool) -> Iterator[None]:
        try:
            yield
        except UsageError as error:
            place = self._place(sentence.line, always_file)
            raise type(error)(f"{place}: `{sentence.source[:200]}`: {str(error).removesuffix('.')}.") from None

    @contextmanager
    def _naming_the_file(self) -> Iterator[None]:
        try:
            yield
        except UsageError as error:
            raise UsageError(f"{self._files[-1]}: {error}" if self._files else str(error)) from None


def _require_values(step: Step, names: set[str], loops: Sequence[str | None]) -> None:
    unknown = (name for name in step.placeholders if names.isdisjoint({name, secret_behind(name)}))
    if missing := next((name for name in unknown if not is_loop_value(name, loops)), None):
        how = f"Pass --var {missing}=VALUE or --secret {missing}, or read it in an earlier step"
        if secret_behind(missing) != missing:
            how = f"Pass --secret {secret_behind(missing)}"
        raise UsageError("{{" + missing + "}} has no value. " + how)
