"""Reading a page's outline, and picking one thing from it by description."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import TypedDict

from attrs import define, field

from trajcache.core import templates

_LINE = re.compile(r'( *)\[(\w+)\] ([\w-]+)(?: ("(?:[^"\\]|\\.)*"))?')


class Where(TypedDict, total=False):
    """What narrows a name down to one thing. Texts may hold placeholders, and ``{*}``."""

    kind: str
    """Its kind in the outline, such as "button", "table" or "message"."""
    row: str
    """The whole text of something in its row or list item."""
    column: str
    """The header above it."""
    within: str
    """The name or the kind of a dialog, region, table or frame that holds it."""
    after: str
    """The whole text of a label or heading: the first thing that fits after that is meant."""
    nth: int
    """Its place, from 0, among several that fit."""


@define(eq=False)
class Node:
    """One line of an outline."""

    ref: str
    kind: str
    name: str
    indent: int
    parent: Node | None = None
    children: list[Node] = field(factory=list)

    def holders(self) -> Iterator[Node]:
        """Itself, and then what holds it, outwards."""
        yield self
        if self.parent:
            yield from self.parent.holders()

    def contents(self) -> Iterator[Node]:
        """Itself, and everything in it."""
        yield self
        for child in self.children:
            yield from child.contents()

    def nearest(self, *kinds: str) -> Node | None:
        return next((node for node in self.holders() if node.kind in kinds), None)


def parse(outline: str) -> list[Node]:
    """The lines that have a reference, in order."""
    nodes: list[Node] = []
    for line in filter(None, map(_LINE.match, outline.split("\n"))):
        node = Node(line[2], line[3], json.loads(line[4] or '""'), len(line[1]))
        before = nodes[-1].holders() if nodes else iter(())
        node.parent = next((other for other in before if other.indent < node.indent), None)
        if node.parent:
            node.parent.children.append(node)
        nodes.append(node)
    return nodes


def pick(
    nodes: list[Node],
    names: tuple[str, ...],
    likely_kinds: tuple[str, ...],
    where: Where,
    values: Mapping[str, str],
) -> list[Node]:
    """What fits the first of ``names`` that anything fits. Things of a likely kind go first."""

    def reads(node: Node, template: str) -> bool:
        return templates.fits(_folded(templates.pattern(template, values)), _folded(node.name))

    def shows(holder: Node | None, template: str) -> bool:
        return holder is not None and any(reads(node, template) for node in holder.contents())

    if after := where.get("after"):
        label = next((i for i, node in enumerate(nodes) if reads(node, after)), len(nodes))
        nodes = nodes[label + 1 :]
    if kind := where.get("kind"):
        nodes = [node for node in nodes if node.kind == kind]
    if row := where.get("row"):
        nodes = [node for node in nodes if shows(node.nearest("row", "item"), row)]
    if column := where.get("column"):
        nodes = [node for node in nodes if shows(_header(node), column)]
        likely_kinds = likely_kinds or ("cell",)
    if within := where.get("within"):
        nodes = [n for n in nodes if any(h.kind == within or reads(h, within) for h in n.holders())]
    if names:
        nodes = next(filter(None, ([n for n in nodes if reads(n, name)] for name in names)), [])
    nodes = [node for node in nodes if node.kind in likely_kinds] or nodes
    nodes = [node for node in nodes if not any(child in nodes for child in node.children)]
    nth = where.get("nth", 0 if after else None)
    return nodes if nth is None else nodes[nth:][:1]


def _header(node: Node) -> Node | None:
    """What stands in the table's first row, above ``node``."""
    row, table = node.nearest("row"), node.nearest("table")
    if row is None or table is None or node is row:
        return None
    first = next(other for other in table.contents() if other.kind == "row")
    place = row.children.index(next(cell for cell in node.holders() if cell.parent is row))
    return first.children[place] if first is not row and place < len(first.children) else None


def _folded(text: str) -> str:
    return " ".join(text.casefold().split()).strip(" :*")
