"""The engine's results as data frames."""

import json
from pathlib import Path

import pandas as pd

_KEYS = ["subject", "versus", "group"]
_COLUMNS = [*_KEYS, "metric", "value", "n", "low", "high", "p_value", "note"]


def read(path: Path) -> pd.DataFrame:
    result = json.loads(path.read_text(encoding="utf-8"))
    frame = pd.DataFrame(result["results"], columns=_COLUMNS)
    frame = frame.astype(dict.fromkeys(["value", "low", "high", "p_value"], float) | {"n": "Int64"})
    for column in [*_KEYS, "note"]:
        frame[column] = [row.get(column, "") for row in result["results"]]
    values = [row["value"] for row in result["results"]]
    if any(isinstance(value, int) and value > 2**53 for value in values):
        frame["value"] = pd.Series(values, dtype=object)  # a float would round these counts
    frame.attrs = {key: result[key] for key in ("version", "command", "parameters", "warnings")}
    return frame


def wide(results: pd.DataFrame) -> pd.DataFrame:
    """Turns results into a table with a row for each subject (and pair, and group) and a column for each metric."""
    keys = [key for key in _KEYS if (results[key] != "").any()]
    table = results.pivot(index=keys, columns="metric", values="value")
    return table.reindex(index=results.set_index(keys).index.unique(), columns=results["metric"].unique())
