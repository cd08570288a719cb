"""Reading a user's file, with errors that name the file and line."""

from annotator_app.core.formats.parsing.pictures import check_mask_size, read_picture
from annotator_app.core.formats.parsing.places import Place
from annotator_app.core.formats.parsing.text import read_json, read_rows, read_table, read_text
from annotator_app.core.formats.parsing.trees import Node, read_xml
from annotator_app.core.formats.parsing.values import (
    MAX_NUMBER,
    flag,
    last_part,
    number,
    number_in,
    parse_size,
    points,
    read_size,
    whole,
)

__all__ = [
    "MAX_NUMBER",
    "Node",
    "Place",
    "check_mask_size",
    "flag",
    "last_part",
    "number",
    "number_in",
    "parse_size",
    "points",
    "read_json",
    "read_picture",
    "read_rows",
    "read_size",
    "read_table",
    "read_text",
    "read_xml",
    "whole",
]
