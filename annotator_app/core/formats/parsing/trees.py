"""XML, as elements that know their lines."""

from typing import Any
from xml.etree.ElementTree import Element, ParseError, TreeBuilder

import numpy as np
from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser

from annotator_app.core.errors import LimitError
from annotator_app.core.formats.parsing.places import Place
from annotator_app.core.formats.parsing.values import points
from annotator_app.core.formats.sources import File

MAX_XML_DEPTH = 64
XML_STEP = 4 * 2**20  # Bytes between reports of progress.


class Node(Element):
    """An XML element that knows where it starts."""

    __slots__ = ("file", "line")
    file: File
    line: int

    @property
    def place(self) -> Place:
        return Place(self.file, self.line)

    def all(self, path: str) -> list["Node"]:
        return self.findall(path)  # type: ignore[return-value]

    def children(self) -> list["Node"]:
        return list(self)  # type: ignore[arg-type]

    def words(self, path: str) -> str:
        """The stripped text of a child; empty if there is none."""
        return (self.findtext(path) or "").strip()

    def corners(self) -> np.ndarray:
        """A LabelMe polygon's points."""
        return points([(pt.findtext("x"), pt.findtext("y")) for pt in self.findall("pt")])


def _locating_parser(file: File) -> DefusedXMLParser:
    """Expat calls the tree's builder directly, which is twice as fast as through the parser."""
    builder, depth = TreeBuilder(element_factory=Node), 0
    parser = DefusedXMLParser(target=builder)
    expat = parser.parser

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        node: Any = builder.start(tag, attributes)
        node.file, node.line = file, expat.CurrentLineNumber
        if (depth := depth + 1) > MAX_XML_DEPTH:
            raise LimitError(f"{node.place}: XML may be nested at most {MAX_XML_DEPTH} deep.")

    def end(tag: str) -> None:
        nonlocal depth
        depth -= 1
        builder.end(tag)

    expat.ordered_attributes = False
    expat.StartElementHandler, expat.EndElementHandler = start, end
    return parser


def read_xml(file: File, content: str | None = None) -> Node:
    """This counts as the first half of the work on the file."""
    parser = _locating_parser(file)
    text = file.read() if content is None else content
    try:
        for start in file.paced(range(0, len(text), XML_STEP), stop=0.5):
            parser.feed(text[start : start + XML_STEP])
        return parser.close()
    except ParseError as error:
        reason = str(error).partition(": line")[0]
        raise Place(file, error.position[0]).error(f"not valid XML ({reason})") from error
    except DefusedXmlException as error:
        raise Place(file).error("XML with entity declarations is not accepted") from error
    except (LookupError, ValueError) as error:
        raise Place(file, 1).error(f"not valid XML ({error})") from error
