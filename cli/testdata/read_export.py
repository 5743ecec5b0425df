"""Checks what pandas reads from the exports of TestPandasReadsAnExport, which lie in the given folder."""

import sys
from pathlib import Path

import pandas as pd


def main(folder: Path) -> None:
    table = pd.read_csv(folder / "out/tables/scores.csv").set_index("cell")
    exact, sheet = pd.read_parquet(folder / "items.parquet"), pd.read_csv(folder / "items.csv")
    assert list(exact.columns) == list(sheet.columns)
    for items in (exact, sheet):
        for metric in ("METEOR", "chrF"):
            means = items.groupby("cell")[f"scores.{metric}"].mean()
            pd.testing.assert_series_equal(means, table[metric].sort_index(), check_names=False, atol=1e-12, rtol=0)

    mine = exact[exact.system == "mine"]
    assert list(mine.id) == ["007", "1e3", "x"]
    assert list(mine.input) == ["=1+1 the dam\nbroke", 'tolls "rose", ठीक', "nothing"]
    assert list(mine["fields.speaker"]) == ["NA", "@b", "C"]
    assert list(mine["slices.topic"]) == ["water", "roads", "roads"]
    assert list(mine["prediction.text"].isna()) == [False, False, True]
    assert list(mine.error.isna()) == [True, True, False]
    assert mine["grid.retrievers.words.k1"].isna().all()
    assert set(exact["grid.retrievers.words.k1"].dropna()) == {1.0, 1.5}

    types = pd.read_parquet(folder / "items.parquet", dtype_backend="numpy_nullable").dtypes
    assert types["grid.retrievers.words.depth"] == types["calls"] == "Int64", types
    assert types["cost"] == types["scores.METEOR"] == "Float64", types
    assert sheet.input[0] == "'=1+1 the dam broke"


if __name__ == "__main__":
    main(Path(sys.argv[1]))
