"""Compare an output, cell by cell, with what the generator wrote.

fx is held to its documented output (`strict`). A peer may also use the Arrow file framing,
its own spelling of datetimes, and be a millisecond off on spreadsheet serial dates.
"""

import json
from itertools import zip_longest
from pathlib import Path

import polars as pl
import pyarrow as pa

RFC_3339_UTC = r"^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|\+00:00)$"
UNREADABLE = (
    ValueError, TypeError, OSError, pa.ArrowException, pl.exceptions.PolarsError, pl.exceptions.PanicException,
)


class WrongAnswer(Exception):
    pass


def verify(output: Path, folder: Path, job: str, strict: bool) -> None:
    try:
        if job in ("arrow", "ndjson"):
            _verify_table(output, pl.read_parquet(folder / "expected.parquet"), job, strict)
        else:
            _verify_fields(output, json.loads((folder / "expected.json").read_bytes()))
    except UNREADABLE as error:
        raise WrongAnswer("unreadable output: " + str(error).partition("\n")[0][:200]) from error


def _verify_fields(output: Path, expected: dict[str, object]) -> None:
    match json.loads(output.read_bytes()):
        case {"result": dict(result)} if result.keys() == expected.keys():
            if wrong := [name for name in expected if result[name] != expected[name]]:
                raise WrongAnswer(f"wrong value for {', '.join(wrong)}")
        case _:
            raise WrongAnswer(f"expected a result with the fields {', '.join(expected)}")


def _verify_table(output: Path, expected: pl.DataFrame, job: str, strict: bool) -> None:
    actual = _read(output, job, strict)
    if actual.columns != expected.columns:
        got, want = next(pair for pair in zip_longest(actual.columns, expected.columns) if pair[0] != pair[1])
        raise WrongAnswer(f"found column {got!r} where {want!r} was expected")
    if actual.height != expected.height:
        raise WrongAnswer(f"{actual.height} rows, expected {expected.height}")
    for got, want in zip(actual, expected, strict=False):
        if job == "ndjson" and want.dtype.is_temporal() and got.dtype == pl.String:
            got = _parse_temporal(got, want.dtype, strict)
        if _kind(got.dtype) != _kind(want.dtype):
            raise WrongAnswer(f"{want.name} is {got.dtype}, expected {_kind(want.dtype)}")
        same = _same(got, want, strict).fill_null(got.is_null() & want.is_null())
        if not same.all():
            row = same.arg_min()
            raise WrongAnswer(f"{want.name} row {row + 1} is {got[row]!r}, expected {want[row]!r}")


def _read(output: Path, job: str, strict: bool) -> pl.DataFrame:
    if job == "ndjson":
        with output.open("rb") as file:
            order = list(json.loads(file.readline()))  # polars reorders the keys of wide objects
        return pl.read_ndjson(output, infer_schema_length=1000).select(*order, pl.exclude(order))
    with pa.OSFile(str(output)) as file:
        framed_as_file = file.read(6) == b"ARROW1"
        file.seek(0)
        reader = pa.ipc.open_file if framed_as_file and not strict else pa.ipc.open_stream
        return pl.DataFrame(reader(file).read_all())


def _parse_temporal(text: pl.Series, dtype: pl.DataType, strict: bool) -> pl.Series:
    if dtype == pl.Date:
        return text.str.to_date("%Y-%m-%d")
    if strict and not text.str.contains(RFC_3339_UTC).all():
        raise WrongAnswer(f"{text.name} is not RFC 3339 in UTC")
    bare = text.str.replace(" ", "T", literal=True).str.replace(r"(Z|\+00(:00)?)$", "")
    return bare.str.to_datetime("%Y-%m-%dT%H:%M:%S%.f", time_unit="us")


def _kind(dtype: pl.DataType) -> str:
    if dtype.is_numeric():
        return "a number"
    return "text" if dtype in (pl.String, pl.Categorical, pl.Enum) else dtype.base_type().__name__


def _same(got: pl.Series, want: pl.Series, strict: bool) -> pl.Series:
    if want.dtype.is_numeric():
        return (got.cast(pl.Float64) - want).abs() <= want.abs() * 1e-14
    if want.dtype == pl.Datetime:
        return (got.dt.epoch("us") - want.dt.epoch("us")).abs() <= (0 if strict else 1000)
    return got.cast(want.dtype) == want
