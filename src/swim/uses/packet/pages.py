"""Save a packet: the raters' pages, their score sheet, and the key."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple
from itertools import groupby
from pathlib import Path

from swim.errors import SwimError
from swim.essay import Essay
from swim.report.page import render
from swim.rubric import Trait
from swim.storage import check_new_file, staged
from swim.tables import write_table
from swim.task import Task
from swim.uses.packet.blinding import GAP
from swim.uses.packet.evidence import Evidence
from swim.uses.packet.key import Files, Key, levels_of


def checked_files(out: Path, overwrite: bool) -> Files:
    if out.suffix.lower() != ".html":
        raise SwimError(f"A packet is a page to print. End the name of {out} with .html.")
    files = Files.beside(out)
    for path in astuple(files):
        check_new_file(path, overwrite)
    return files


def _bands(trait: Trait) -> list[tuple[str, str]]:
    """A trait's levels from the highest, those with one wording together."""
    bands = []
    worded = groupby(trait.scale.levels, lambda level: (trait.level_name(level), trait.descriptor(level)))
    for wording, group in worded:
        low, *rest = group
        bands.append((f"{low:g}" + "".join(f"–{high:g}" for high in rest[-1:]), ": ".join(filter(None, wording))))
    if len(bands) > 1:
        return bands[::-1]
    return [
        (f"{level:g}", said)
        for level, said in ((trait.scale.high, trait.strong), (trait.scale.low, trait.weak))
        if said
    ]


def save_packet(essays: Sequence[Essay], tasks: Mapping[str, Task], files: Files, *, blind: bool) -> None:
    key = Key.of(essays, tasks, blind)
    shared = {"key": key, "essays": essays, "files": files, "names": {name: n for n, name in enumerate(key.tasks, 1)}}
    key.save(files.answers)
    render("key.html", files.key, __package__, evidence=Evidence, levels_of=levels_of, **shared)
    with staged(files.sheet) as scratch:
        empty = [None] * (len(key.columns) + 1)
        rows = ([key.code, number, *empty] for number in range(1, len(essays) + 1))
        write_table(scratch, ["packet", "essay", *key.columns, "notes"], rows)
    render("packet.html", files.packet, __package__, bands=_bands, gap=GAP, **shared)
