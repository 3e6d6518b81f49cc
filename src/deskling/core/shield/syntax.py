"""A shell line as pipelines of commands.

tree-sitter finds the words, quotes, substitutions and blocks. Its grammar joins them wrongly, though: it
hangs a redirection on a whole `a && b`, puts the rest of a line inside a here-document, splits `$a/$b/c`,
and can miss the line end after `a | b | c`. So its tree is read in order and the pieces are joined here.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

BASH = Language(tree_sitter_bash.language())
HOLE = "\0"
DEEPEST = 40
# Recovering from a syntax error takes the parser quadratic time, and in a pipeline quadratic memory.
CHUNK, MOST_CHUNKS, MOST_PIPES = 256, 8000, 2000
MOST_NODES, MOST_LIFTED = 30_000, 8
OPENING = re.compile(r"""<<-?[ \t]*(?P<quote>['"\\]?)(?P<name>[\w.-]+)['"]?""")
BLANKED = "\r"  # white space to the parser, and unlike a body's own indentation

SUBSTITUTIONS = {"command_substitution", "process_substitution"}
JOINTS = {"&&": "&&", "||": "||", "|": "|", "|&": "|", "&": "&", ";": ";", ";;": ";"}
RUNS = {"list", "pipeline", "redirected_statement", "negated_command", "variable_assignments", "ERROR"}
COMMANDS = {"command", "declaration_command", "unset_command"}
BLOCKS = {"subshell", "compound_statement", "do_group", "function_definition", "case_item"} | {
    *(f"{keyword}_statement" for keyword in ("if", "while", "for", "c_style_for", "case")),
    *(f"{keyword}_clause" for keyword in ("elif", "else")),
}


class TooInvolved(Exception):
    """Reading on would take too long."""


@dataclass
class Word:
    text: str  # as typed, with a HOLE for each substitution
    holes: "list[tuple[str, Script]]" = field(default_factory=list)


@dataclass
class Command:
    words: list[Word] = field(default_factory=list)  # in a `for` block, the variable and then its values
    redirects: list[tuple[str, Word]] = field(default_factory=list)  # `<<'` is a quoted here-document
    block: str = ""
    body: "Script" = field(default_factory=list)


@dataclass
class Pipeline:
    stages: list[Command] = field(default_factory=lambda: [Command()])
    joint: str = ";"  # what follows it
    negated: bool = False


Script = list[Pipeline]
Documents = dict[int, tuple[str, Word]]  # redirections, by the offset of their operator


def parse(line: str) -> tuple[Script, bool]:
    """The line's pipelines, and whether all of it was understood."""
    if line.count("|") > MOST_PIPES:
        raise TooInvolved
    # One byte a character makes the parser's offsets those of `line`, and spares it lone surrogates.
    source, line = re.sub(r"[^\t\n\r -~]", "_", line) + "\n", line.replace(HOLE, "_")
    root = _tree(source.encode())
    documents: Documents = {}
    while (
        root.has_error and len(documents) < MOST_LIFTED and (lifted := _lift(root, source, line, documents))
    ):
        source, root = lifted, _tree(lifted.encode())
    return _Reader(line, documents, 0).script(root), not root.has_error


def _tree(source: bytes) -> Node:
    chunks = 0

    def read(offset: int, _: object) -> bytes:
        nonlocal chunks
        chunks += 1
        return source[offset : offset + CHUNK] if chunks <= MOST_CHUNKS else b""

    root = Parser(BASH).parse(read).root_node
    if chunks > MOST_CHUNKS or root.descendant_count > MOST_NODES:
        raise TooInvolved
    return root


def _lift(root: Node, source: str, line: str, documents: Documents) -> str:
    """`source` with its first here-document moved to `documents` and a plain `<` in its place.

    The grammar fails on much that may follow one on its line, such as `; ls` or `2>&1 | tail`.
    """
    operator = next(_within(root, {"<<", "<<-"}), None)
    if not operator or not (opening := OPENING.match(source, operator.start_byte)):
        return ""
    start = source.find("\n", opening.end()) + 1
    start += len(source[start:]) - len(source[start:].lstrip(BLANKED))
    closing = re.compile(rf"(?<![^\n\t\r]){re.escape(opening['name'])}$", re.MULTILINE).search(source, start)
    if not closing:
        return ""
    documents[opening.start()] = ("<<'" if opening["quote"] else "<<", Word(line[start : closing.start()]))
    heading = source[: opening.start()] + "<".ljust(len(opening[0]), "_") + source[opening.end() : start]
    return heading.ljust(closing.end(), BLANKED) + source[closing.end() :]


class _Reader:
    def __init__(self, line: str, documents: Documents, depth: int) -> None:
        if depth > DEEPEST:
            raise TooInvolved
        self.line, self.documents, self.depth = line, documents, depth
        self.pipelines = [Pipeline()]
        self.last: Word | None = None
        self.end = 0

    @property
    def command(self) -> Command:
        return self.pipelines[-1].stages[-1]

    def script(self, parent: Node) -> Script:
        loop = parent.type == "for_statement"
        for child in parent.children_by_field_name("body") if loop else parent.children:
            if child.type in RUNS | COMMANDS | BLOCKS | {"variable_assignment"} or child.type in JOINTS:
                if child.is_named:
                    self.join(";")
                self.read(child)
            elif child.type == "file_redirect":
                self.read(child)
            elif (word := self.word(child)).holes or child.type == "test_command":
                self.join(";")
                self.command.words += [Word("test"), word]
        return self.pipelines if self.command != Command() else self.pipelines[:-1]

    def join(self, joint: str) -> None:
        self.last = None
        if self.command == Command():
            return
        if joint == "|":
            self.pipelines[-1].stages.append(Command())
        else:
            self.pipelines[-1].joint = joint
            self.pipelines.append(Pipeline())

    def read(self, top: Node) -> None:
        ahead = [top]
        while ahead:
            node = ahead.pop()
            kind = node.type
            if kind in RUNS or kind in COMMANDS:
                ahead += reversed(node.children)
            elif kind in JOINTS:
                self.join(JOINTS[kind])
            elif kind == "!":
                self.pipelines[-1].negated = True
            elif kind in BLOCKS:
                self.block(node)
            elif kind.endswith("_redirect"):
                ahead += reversed(self.redirect(node))
            elif kind != "comment" and not kind.startswith("heredoc"):
                self.add(node)

    def add(self, node: Node) -> None:
        word, gap = self.word(node), self.line[self.end : node.start_byte].replace("\\\n", "")
        if self.last and not gap:
            self.last.text += word.text
            self.last.holes += word.holes
        else:
            if self.last and "\n" in gap:
                self.join(";")
            if node.type == "test_command":
                self.command.words.append(Word("test"))
            self.command.words.append(word)
            self.last = word
        self.end = node.end_byte

    def block(self, node: Node) -> None:
        self.join(";")
        self.command.block, self.command.body = node.type, self.inside(node)
        if node.type == "for_statement":
            heading = _Reader(self.line, self.documents, self.depth)
            for name in ("variable", "value"):
                for part in node.children_by_field_name(name):
                    heading.add(part)
            self.command.words = heading.command.words

    def redirect(self, node: Node) -> list[Node]:
        """Notes the redirection, and gives back what the grammar put in it that is not part of it."""
        parts = [child for child in node.children if child.type != "file_descriptor"]
        if len(parts) < 2:
            return []
        operator, target, *rest = parts
        if operator.start_byte in self.documents:
            self.command.redirects.append(self.documents[operator.start_byte])
            self.last = None
        elif node.type == "heredoc_redirect":
            quoted = re.search(r"['\"\\]", self.line[target.start_byte : target.end_byte])
            for body in (part for part in rest if part.type == "heredoc_body"):
                self.command.redirects.append(("<<'" if quoted else "<<", self.word(body)))
            self.last = None
        else:
            self.last, self.end = self.word(target), target.end_byte
            self.command.redirects.append((operator.type, self.last))
        return rest

    def word(self, node: Node) -> Word:
        pieces, holes, start = [], [], node.start_byte
        for hole in _within(node, SUBSTITUTIONS):
            typed = self.line[hole.start_byte : hole.end_byte].lstrip()
            pieces.append(self.line[start : hole.end_byte - len(typed)])
            holes.append((typed, self.inside(hole)))
            start = hole.end_byte
        return Word(HOLE.join([*pieces, self.line[start : node.end_byte]]), holes)

    def inside(self, node: Node) -> Script:
        return _Reader(self.line, self.documents, self.depth + 1).script(node)


def _within(top: Node, kinds: set[str]) -> Iterator[Node]:
    ahead = [top]
    while ahead:
        node = ahead.pop()
        if node.type in kinds:
            yield node
        else:
            ahead += reversed(node.children)
