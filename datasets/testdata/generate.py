"""Write this folder's Parquet files and workbooks, from invented rows, with the libraries that users have.

It needs pandas, pyarrow, fastparquet, polars, duckdb, datasets, openpyxl, XlsxWriter, xlwt and LibreOffice.
"""

import datetime as dt
import os
import subprocess
import tempfile
import uuid
from decimal import Decimal
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import xlsxwriter
import xlwt

import datasets

# Every file under claims/ holds these rows.
CLAIMS = pd.DataFrame(
    {
        "id": [7, 8, 9],
        "claim": ['Café fares "doubled",\nthey say', "The dam is <dry> & cracked", "水位は 007"],
        "label": ["False", "True", "False"],
    }
)


def parquet_claims() -> None:
    for codec in ["none", "snappy", "gzip", "brotli", "zstd", "lz4"]:
        CLAIMS.to_parquet(f"claims/{codec}.parquet", compression=None if codec == "none" else codec)
    table = pa.Table.from_pandas(CLAIMS).replace_schema_metadata()
    delta = {"id": "DELTA_BINARY_PACKED", "claim": "DELTA_BYTE_ARRAY", "label": "DELTA_LENGTH_BYTE_ARRAY"}
    pq.write_table(
        table,
        "claims/delta-v2.parquet",
        data_page_version="2.0",
        use_dictionary=False,
        column_encoding=delta,
        compression="zstd",
        row_group_size=2,
        write_page_checksum=True,
    )
    CLAIMS.astype({"label": "category", "id": "float32"}).to_parquet("claims/category.parquet")
    CLAIMS.set_index("id").to_parquet("claims/index.parquet", index=True)
    CLAIMS.drop(columns="id").set_index(pd.RangeIndex(7, 10, name="id")).to_parquet("claims/range-index.parquet")
    CLAIMS.set_index(pd.Index([5, 1, 3])).to_parquet("claims/unnamed-index.parquet")
    CLAIMS.to_parquet("claims/fastparquet.parquet", engine="fastparquet", compression="LZ4")
    pl.from_pandas(CLAIMS).write_parquet("claims/polars.parquet")
    duckdb.from_arrow(table).write_parquet("claims/duckdb.parquet")
    rows = datasets.Dataset.from_dict(CLAIMS.to_dict("list"))
    rows.class_encode_column("label").to_parquet("claims/class-label.parquet")


def parquet_types() -> None:
    moment = dt.datetime(2024, 2, 29, 13, 5, 9, 250000)
    columns = {
        "int64": pa.array([1556600039211925504, None]),
        "uint64": pa.array([2**64 - 1, 0], pa.uint64()),
        "int8": pa.array([-3, 3], pa.int8()),
        "float16": pa.array(np.array([-0.375, np.nan], np.float16)),
        "float32": pa.array([0.1, 2.0**24 + 2], pa.float32()),
        "float64": pa.array([float("nan"), 1556600039211925504.0]),
        "decimal": pa.array([Decimal("-12.50"), Decimal("0.07")]),
        "bool": pa.array([True, None]),
        "none": pa.array([None, None]),
        "date": pa.array([dt.date(2024, 2, 29), dt.date(1950, 1, 2)]),
        "time": pa.array([moment.time(), dt.time()]),
        "local": pa.array([moment, dt.datetime(1950, 1, 2)], pa.timestamp("ns")),
        "zoned": pa.array([moment, None], pa.timestamp("ms", "Europe/Oslo")),
        "uuid": pa.array([uuid.UUID(int=10).bytes, None], pa.uuid()),
        "bytes": pa.array([b"text", b"\x89PNG"]),
        "lists": pa.array([[[1, None], [], None, [2]], []]),
        "struct": pa.array([{"a": [{"b": "x", "c": []}, None, {"b": None, "c": [1, 2]}], "d": 4}, None]),
        "map": pa.array([[("k", 1), ("l", None)], []], pa.map_(pa.string(), pa.int32())),
    }
    pq.write_table(pa.table(columns), "types.parquet", store_schema=False, write_statistics=False)
    pq.write_table(pa.table({"local": columns["local"]}), "int96.parquet", use_deprecated_int96_timestamps=True)
    stance = datasets.ClassLabel(names=["against", "for"])
    features = datasets.Features(
        {"label": stance, "votes": datasets.List(stance), "notes": datasets.List({"stance": stance})}
    )
    rows = {"label": [1, -1], "votes": [[0, 1], []], "notes": [[{"stance": 1}], []]}
    datasets.Dataset.from_dict(rows, features).to_parquet("classes.parquet")
    pd.DataFrame([["d1", "Ferry fares rose"], ["d2", "The dam is low"]]).to_parquet("numbered.parquet")
    run = {"qid": [7, 8], "ranking": [["301", "305"], ["0", "412"]]}
    pl.DataFrame(run).write_parquet("run.parquet")


def claims_workbook() -> openpyxl.Workbook:
    book = openpyxl.Workbook()
    for row in [CLAIMS.columns.tolist(), *CLAIMS.to_numpy().tolist()]:
        book.active.append(row)
    return book


def through_libreoffice(book: openpyxl.Workbook, path: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, Path(path).name)
        book.save(source)
        subprocess.run(["soffice", "--convert-to", "xlsx", "--outdir", Path(path).parent, source], check=True)


def workbook_claims() -> None:
    CLAIMS.to_excel("claims/openpyxl.xlsx", engine="openpyxl", index=False)
    CLAIMS.to_excel("claims/xlsxwriter.xlsx", engine="xlsxwriter", startrow=2, startcol=1)
    pl.from_pandas(CLAIMS).write_excel("claims/polars.xlsx")
    book = claims_workbook()
    book.active["A3"], book.active["C3"] = "=A2+1", '="Tr"&"ue"'
    book.save("uncalculated.xlsx")
    book.create_sheet("empty", 0)
    notes = book.create_sheet("notes")
    notes["A1"], notes.sheet_state = "Not data", "hidden"
    through_libreoffice(book, "claims/libreoffice.xlsx")
    CLAIMS.assign(claim="=1 is wrong").to_excel("text-as-formula.xlsx", engine="xlsxwriter", index=False)
    old = xlwt.Workbook()
    old.add_sheet("claims").write(0, 0, "claim")
    old.save("old.xls")


def workbook_sheets() -> None:
    sheets: dict[str, dict[str, list[Any]]] = {
        "Queries": {"qid": [7], "query": ["ferry fares"]},
        "Documents": {"docno": ["d1", "d2"], "text": ["Ferry fares rose", "The dam is low"]},
        "Qrels": {"qid": [7], "docno": ["d1"], "label": [1]},
        "Run": {"qid": [7, 7], "docno": ["d1", "d2"], "score": [0.25, 0.5]},
    }
    with pd.ExcelWriter("sheets.xlsx") as writer:
        for name, columns in sheets.items():
            pd.DataFrame(columns).to_excel(writer, sheet_name=name, index=False)


def workbook_cells() -> None:
    for path, from_1904 in [("cells.xlsx", False), ("cells-1904.xlsx", True)]:
        with xlsxwriter.Workbook(path, {"date_1904": from_1904}) as book:
            sheet = book.add_worksheet()
            sheet.merge_range("A1:C1", "Cells of every kind")
            sheet.write_row("B3", ["id", "value"])
            cells = [
                (0.4567, "0%"),
                (1234.5, '#,##0 "days"'),
                (7, "000"),
                (1556600039211925504, "0"),
                (dt.date(2024, 2, 29), 14),
                (dt.datetime(2024, 2, 29, 13, 5, 9), "d mmm yy"),
                (dt.time(9, 30), "hh:mm"),
                (True, "General"),
                ("a\r\nb _x0041_", "@"),
            ]
            for i, (value, shown) in enumerate(cells):
                sheet.write(3 + i, 2, value, book.add_format({"num_format": shown}))
            sheet.write_formula("C13", "=1/0", None, "#DIV/0!")
            sheet.write_rich_string("C14", "partly ", book.add_format({"bold": True}), "bold")
            sheet.merge_range("C15:C16", "merged")
            sheet.write_column("B4", range(1, 14))


if __name__ == "__main__":
    os.chdir(Path(__file__).parent)
    Path("claims").mkdir(exist_ok=True)
    parquet_claims()
    parquet_types()
    workbook_claims()
    workbook_sheets()
    workbook_cells()
