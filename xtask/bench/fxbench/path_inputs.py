"""The files that paths.py times, each made the first time that it is needed."""

import base64
import gzip
import json
import shutil
import struct
import subprocess
import tempfile
import zipfile
from collections.abc import Callable
from functools import cached_property
from pathlib import Path

import polars as pl
import xlsxwriter
from numpy.random import default_rng

from . import records, writers
from .writers import PLAIN

TEXT_ROWS = 1_000_000
WORKBOOK_ROWS = 50_000
NODE_ROWS = 200_000
UNIX_EPOCH_SERIAL = 25_569


class Unavailable(Exception):
    """A tool that makes the file is not installed."""


class Inputs:
    def __init__(self, folder: Path, seed: int, scale: float) -> None:
        self.folder, self.seed, self.scale = folder, seed, scale

    @cached_property
    def orders(self) -> pl.DataFrame:
        return records.orders(default_rng(self.seed), max(200, round(TEXT_ROWS * self.scale)))

    def head(self, rows: int) -> pl.DataFrame:
        return self.orders.head(max(200, round(rows * self.scale)))

    def get(self, name: str) -> Path:
        path = self.folder / name
        if not path.exists():
            self.folder.mkdir(parents=True, exist_ok=True)
            draft = path.with_name(f"draft-{name}")
            MAKERS[name](self, draft)
            draft.rename(path)
        return path


def _overturned(inputs: Inputs, path: Path) -> None:
    text = PLAIN.text(inputs.orders)
    pl.concat([text, text.tail(1).with_columns(Qty=pl.lit("unknown"))]).write_csv(path)


def _floats(inputs: Inputs, path: Path, places: int | None) -> None:
    values = default_rng(inputs.seed).normal(0, 1000, (inputs.orders.height // 2, 8))
    pl.DataFrame(values).write_csv(path, float_precision=places)


def _xlsx(inputs: Inputs, path: Path, inline: bool, formulas: bool) -> None:
    """XlsxWriter's constant-memory mode writes its strings inline."""
    frame = records.with_floats(inputs.head(WORKBOOK_ROWS))
    with xlsxwriter.Workbook(path, {"constant_memory": inline}) as book:
        sheet = book.add_worksheet()
        patterns = {pl.Date: "yyyy-mm-dd", pl.Datetime: "yyyy-mm-dd hh:mm:ss"}
        styles = [book.add_format({"num_format": patterns.get(t.base_type(), "General")}) for t in frame.dtypes]
        sheet.write_row(0, 0, frame.columns)
        for y, row in enumerate(frame.iter_rows(), 1):
            for x, value in enumerate(row):
                if formulas and isinstance(value, float):
                    sheet.write_formula(y, x, f"={value}*1", styles[x], value)
                elif value is not None:
                    sheet.write(y, x, value, styles[x])


def _xlsb(inputs: Inputs, path: Path) -> None:
    """No library writes xlsb, so this spells out the few records of [MS-XLSB] that a reader needs."""

    def varint(number: int) -> bytes:
        return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)

    def record(kind: int, body: bytes = b"") -> bytes:
        return varint(kind) + varint(len(body)) + body

    def wide(text: str) -> bytes:
        units = text.encode("utf-16-le")
        return struct.pack("<I", len(units) // 2) + units

    def cell(x: int, style: int, value: str | bool | float) -> bytes:
        if isinstance(value, str):
            return record(7, struct.pack("<III", x, 0, strings.setdefault(value, len(strings))))
        if isinstance(value, bool):
            return record(4, struct.pack("<II?", x, 0, value))
        return record(5, struct.pack("<IId", x, style, value))

    def relationships(*targets: tuple[str, str]) -> str:
        base = "http://schemas.openxmlformats.org"
        kinds = f"{base}/officeDocument/2006/relationships"
        items = (f'<Relationship Id="{kind}" Type="{kinds}/{kind}" Target="{target}"/>' for kind, target in targets)
        return f'<Relationships xmlns="{base}/package/2006/relationships">{"".join(items)}</Relationships>'

    frame = records.with_floats(inputs.head(WORKBOOK_ROWS))
    styles = [{pl.Date: 1, pl.Datetime: 2}.get(dtype.base_type(), 0) for dtype in frame.dtypes]
    frame = frame.with_columns(pl.selectors.temporal().dt.epoch("s") / 86_400 + UNIX_EPOCH_SERIAL)
    strings: dict[str, int] = {}
    sheet = [record(0x81), record(0x94, struct.pack("<4I", 0, frame.height, 0, frame.width - 1)), record(0x91)]
    for y, row in enumerate([frame.columns, *frame.iter_rows()]):
        sheet.append(record(0, struct.pack("<IIH3xI", y, 0, 300, 0)))
        sheet += [cell(x, styles[x], value) for x, value in enumerate(row) if value is not None]
    sheet += [record(0x92), record(0x82)]
    items = b"".join(record(0x13, b"\0" + wide(text)) for text in strings)
    formats = b"".join(record(0x2F, struct.pack("<HH12x", 0, built_in)) for built_in in (0, 14, 22))
    cell_formats = record(0x269, struct.pack("<I", 3)) + formats + record(0x26A)
    sheets = record(0x8F) + record(0x9C, struct.pack("<II", 0, 1) + wide("worksheet") + wide("Orders")) + record(0x90)
    parts = {
        "_rels/.rels": relationships(("officeDocument", "xl/workbook.bin")),
        "xl/_rels/workbook.bin.rels": relationships(
            ("worksheet", "worksheets/sheet1.bin"), ("styles", "styles.bin"), ("sharedStrings", "sharedStrings.bin")
        ),
        "xl/workbook.bin": record(0x83) + sheets + record(0x84),
        "xl/worksheets/sheet1.bin": b"".join(sheet),
        "xl/styles.bin": record(0x116) + cell_formats + record(0x117),
        "xl/sharedStrings.bin": record(0x9F, struct.pack("<II", len(strings), len(strings))) + items + record(0xA0),
    }
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)


def _libreoffice(inputs: Inputs, path: Path) -> None:
    if not shutil.which("soffice"):
        raise Unavailable("needs soffice")
    with tempfile.TemporaryDirectory() as scratch:
        profile = f"-env:UserInstallation={Path(scratch).as_uri()}/profile"
        convert = ["--headless", "--convert-to", path.suffix[1:], "--outdir", scratch, inputs.get("orders.xlsx")]
        subprocess.run(["soffice", profile, *convert], check=True, capture_output=True)
        shutil.move(Path(scratch, f"orders{path.suffix}"), path)


def _payload(key: str, value: Callable[[Inputs], object]) -> Callable[[Inputs, Path], object]:
    return lambda inputs, path: path.write_text(json.dumps({key: value(inputs)}, ensure_ascii=False), "utf-8")


def _node_rows(inputs: Inputs) -> list[dict[str, str]]:
    return PLAIN.text(inputs.head(NODE_ROWS)).to_dicts()


MAKERS: dict[str, Callable[[Inputs, Path], object]] = {
    "orders.csv": lambda inputs, path: PLAIN.write(inputs.orders, path),
    "orders.csv.gz": lambda inputs, path: path.write_bytes(gzip.compress(inputs.get("orders.csv").read_bytes(), 6)),
    "overturned.csv": _overturned,
    "short-floats.csv": lambda inputs, path: _floats(inputs, path, 3),
    "long-floats.csv": lambda inputs, path: _floats(inputs, path, None),
    "orders.xlsx": lambda inputs, path: _xlsx(inputs, path, inline=False, formulas=False),
    "inline.xlsx": lambda inputs, path: _xlsx(inputs, path, inline=True, formulas=False),
    "formulas.xlsx": lambda inputs, path: _xlsx(inputs, path, inline=False, formulas=True),
    "orders.xlsb": _xlsb,
    "orders.ods": lambda inputs, path: writers.ods(inputs.head(WORKBOOK_ROWS), path),
    "libreoffice.xlsx": _libreoffice,
    "libreoffice.ods": _libreoffice,
    "base64-payload.json": _payload("result", lambda i: base64.b64encode(i.get("orders.csv").read_bytes()).decode()),
    "node.csv": lambda inputs, path: PLAIN.write(inputs.head(NODE_ROWS), path),
    "node.xml": lambda inputs, path: writers.xml(inputs.head(NODE_ROWS), path),
    "node.json": lambda inputs, path: PLAIN.text(inputs.head(NODE_ROWS)).write_json(path),
    "csv-payload.json": _payload("Document", lambda inputs: inputs.get("node.csv").read_text("utf-8")),
    "xml-payload.json": _payload("Document", lambda inputs: inputs.get("node.xml").read_text("utf-8")),
    "rows-payload.json": _payload("Items", _node_rows),
    "tree-payload.json": _payload("Items", lambda inputs: {"Order": _node_rows(inputs)}),
}
