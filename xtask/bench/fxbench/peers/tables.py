"""Dataframe libraries, spreadsheet readers and SQLite drivers."""

from typing import Any

import polars as pl

from .base import DELIMITED, Schema, Source, lazy, nest, peer, typed

UNIX_EPOCH_SERIAL = 25_569


def _arrow_schema(schema: Schema) -> Any:
    return pl.DataFrame(schema=schema).to_arrow().schema


def _is_temporal(dtype: pl.DataType) -> bool:
    return dtype.is_temporal()


@peer("polars", *DELIMITED)
def polars_csv(source: Source) -> pl.LazyFrame:
    dialect = source.dialect

    def slow_in_reader(dtype: pl.DataType) -> bool:  # parsing with a stated format is faster
        return dtype.is_temporal() or (dtype.is_float() and dialect.grouped)

    frame = pl.scan_csv(
        source.path if dialect.encoding == "utf-8" else source.utf8(),
        schema=source.as_text(slow_in_reader),
        separator=dialect.separator,
        decimal_comma=dialect.decimal_comma,
    )
    return frame if frame.collect_schema() == source.schema else typed(frame, source)


@peer("pyarrow", *DELIMITED)
def pyarrow_csv(source: Source) -> Any:
    from pyarrow import csv

    dialect = source.dialect
    schema = source.as_text(lambda t: (t.is_temporal() and dialect.decimal_comma) or (t.is_float() and dialect.grouped))
    table = csv.read_csv(
        source.path,
        csv.ReadOptions(encoding=dialect.encoding),
        csv.ParseOptions(delimiter=dialect.separator, newlines_in_values=dialect.quoted),
        csv.ConvertOptions(
            column_types=_arrow_schema(schema),
            null_values=[""],
            strings_can_be_null=True,
            decimal_point="," if dialect.decimal_comma else ".",
        ),
    )
    return table if schema == source.schema else typed(table, source)


@peer("polars", "fixed-width")
def polars_fixed(source: Source) -> pl.LazyFrame:
    cells = {name: pl.col("line").str.slice(at, width).str.strip_chars() for name, at, width in source.spans()}
    text = pl.scan_lines(source.path).slice(1).select(**cells)
    return typed(text.select(pl.when(pl.all() != "").then(pl.all())), source)


@peer("pandas", "fixed-width")
def pandas_fixed(source: Source) -> pl.LazyFrame:
    import pandas as pd

    widths = [width for _, _, width in source.spans()]
    return typed(pl.from_pandas(pd.read_fwf(source.path, widths=widths, dtype=str)), source)


@peer("fastexcel", "*xlsx", "xls", "ods")
def fastexcel_sheet(source: Source) -> Any:
    import fastexcel

    dtypes = {name: t.base_type().__name__.lower().removesuffix("64") for name, t in source.schema.items()}
    return fastexcel.read_excel(source.path).load_sheet(0, dtypes=dtypes, eager=True)


@peer("kyrax", "*xlsx")
def kyrax_sheet(source: Source) -> pl.LazyFrame:
    """Its fast reader ignores cell styles: dates arrive as serial days."""
    import kyrax

    sheet = lazy(kyrax.read_excel_turbo(source.path).load_sheet(0).to_arrow())
    serials = pl.col([name for name, dtype in source.schema.items() if dtype.is_temporal()])
    seconds = ((serials - UNIX_EPOCH_SERIAL) * 86_400).round().cast(pl.Int64)
    return typed(sheet.with_columns((seconds * 1000).cast(pl.Datetime("ms"))), source)


@peer("python-calamine", "*xlsx", "xls", "ods")
def calamine_sheet(source: Source) -> pl.DataFrame:
    from python_calamine import CalamineWorkbook

    columns = zip(*CalamineWorkbook.from_path(source.path).get_sheet_by_index(0).to_python()[1:], strict=False)
    return pl.DataFrame(
        pl.Series(name, [None if value == "" else value for value in values], dtype, strict=False)
        for (name, dtype), values in zip(source.schema.items(), columns, strict=False)
    )


@peer("polars", "parquet")
def polars_parquet(source: Source) -> pl.LazyFrame:
    return pl.scan_parquet(source.path)


@peer("pyarrow", "parquet")
def pyarrow_parquet(source: Source) -> Any:
    from pyarrow import parquet

    return parquet.ParquetFile(source.path, memory_map=True).read()


@peer("adbc-driver-sqlite", "sqlite")
def adbc_sqlite(source: Source) -> pl.LazyFrame:
    from adbc_driver_sqlite import dbapi

    with dbapi.connect(str(source.path)) as db, db.cursor() as cursor:
        cursor.adbc_statement.set_options(**{"adbc.sqlite.query.batch_rows": "65536"})
        cursor.execute("SELECT * FROM orders")
        return typed(cursor.fetch_arrow_table(), source)


@peer("connectorx", "sqlite")
def connectorx_sqlite(source: Source) -> Any:
    import connectorx

    return connectorx.read_sql(f"sqlite://{source.path}", "SELECT * FROM orders", return_type="arrow")


@peer("sqlite3", "sqlite")
def stdlib_sqlite(source: Source) -> pl.LazyFrame:
    import sqlite3

    rows = sqlite3.connect(source.path).execute("SELECT * FROM orders").fetchall()
    return typed(pl.DataFrame(rows, source.as_text(_is_temporal), orient="row"), source)


@peer("polars", "json")
def polars_json(source: Source) -> pl.LazyFrame:
    schema = nest(source.as_text(_is_temporal))
    groups = [name for name, dtype in schema.items() if dtype == pl.Struct]
    return typed(pl.read_json(source.path, schema=schema).unnest(groups, separator="."), source)


@peer("polars", "ndjson")
def polars_ndjson(source: Source) -> pl.LazyFrame:
    return typed(pl.scan_ndjson(source.path, schema=source.as_text(_is_temporal)), source)


@peer("pyarrow", "ndjson")
def pyarrow_ndjson(source: Source) -> pl.LazyFrame:
    import pyarrow.json

    readable = {pl.Date: pl.Datetime("ms"), pl.Datetime: pl.Datetime("us", "UTC")}
    schema = {name: readable.get(dtype.base_type(), dtype) for name, dtype in source.schema.items()}
    options = pyarrow.json.ParseOptions(explicit_schema=_arrow_schema(schema))
    return typed(pyarrow.json.read_json(source.path, parse_options=options), source)
