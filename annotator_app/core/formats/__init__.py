"""Annotation files of other tools, read and written. `registry` lists the formats.

Reading goes `sources` (files, folders, zips) -> a format's `read` -> `found` (the file's own
labels and coordinates) -> `naming` and `fitting` -> a `Labelling`. Writing goes `writing.Export`
-> a format's `write` -> `archives`. Only a format's own module knows its conventions.
"""
