"""The one place that knows the stored formats of earlier releases.

A step takes a file's content in one format and returns it in the next. It works in memory, so the
file stays as it is. A released step never changes, and so it imports none of the record's classes.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from harness.results.arrays import unpacked

Content = dict[str, Any]
PART = "__part__"  # in a saved model: the key under which each part has its name


def migrated(kind: str, content: Content, found: int, wanted: int) -> Content:
    """From the format `found` to the format `wanted`. Raises KeyError if no release wrote that."""
    for old in range(found, wanted):
        content = _STEPS[kind, old](content)
    return content


def _result_1(result: Content) -> Content:
    """Format 1 had lists for arrays."""
    for fold in result.get("folds", []):
        for key in ("rows", "groups", "truth", "predictions", "decision_values"):
            if fold.get(key) is not None:
                fold[key] = np.array(fold[key])
    return result


def _result_2(result: Content) -> Content:
    """Method 2 listed its corrections, and also stored Results of method 1 in this format."""
    cell = result["cell"]
    counts = cell["dataset"]["class_counts"]
    cell["method"] = 2 if cell.pop("corrections", None) else 1
    cell["task"], candidates = _task_of_format_2(cell), cell.pop("candidates")
    cell["n_first_candidates"] = len(candidates)
    for fold in result.get("folds", []):
        fold["inner"]["candidates"], fold["rechecked"] = candidates, fold.pop("moved", {})
        if fold.get("trivial_guess") is None:
            tested = np.bincount(_array(fold["truth"]), minlength=len(counts))
            fold["trivial_guess"] = float((np.array(counts) - tested).argmax())
        if cell["method"] == 1 and len(counts) > 2:
            fold |= _ranking_of_method_1(cell, fold)
    return result


def _task_of_format_2(cell: Content) -> Content:
    counts, positive = cell["dataset"]["class_counts"], cell.get("positive")
    if not counts:
        return {"kind": "regression", "spread": cell["dataset"]["spread"]}
    if positive is None:  # that stood for the rarer of two classes
        positive = int(len(counts) > 2 or counts[1] <= counts[0])
    costs = {"positive": positive, "miss_cost": cell.get("miss_cost", 1.0)}
    return {"kind": "classification", "n_classes": len(counts), **costs}


def _ranking_of_method_1(cell: Content, fold: Content) -> Content:
    """It stored no preferences. They follow from the scores, unless those are sums of duels."""
    strategy, scores = cell["settings"].get("multiclass"), _array(fold["decision_values"])
    if strategy in ("ovo", "ovo_sum"):
        return {"can_rank": False}
    if (scores.min() >= 0 and np.allclose(scores.sum(axis=1), 1)) or strategy == "ova_prob":
        return {}  # probabilities rank the rows by themselves
    own_scores = np.take_along_axis(scores, _array(fold["truth"])[:, None], axis=1)
    return {"preferences": own_scores - scores}


def _array(stored: Any) -> Any:
    return stored if isinstance(stored, np.ndarray) else unpacked(np.ndarray, stored)


def _study_1(study: Content) -> Content:
    """Method 1 did not record which command gave which Cell."""
    everything = dict.fromkeys(study.get("commands", []), study.get("cell_ids", []))
    study["cells_by_command"] = everything | study.get("cells_by_command", {})
    commands = [study["cells_by_command"][each] for each in study.get("commands", [])]
    study["reading_options"] = study.pop("judging", {}) | {"commands": commands}
    return study


def _reference_1(reference: Content) -> Content:
    for numbers in reference["cells"].values():
        numbers.setdefault("settings", {})
        numbers.setdefault("others", {})
    return reference | {"method": 2 if reference.get("corrections") else 1}


def _model_1(model: Content) -> Content:
    """It lacked the fields that are filled in here, and method 2 only some of them."""
    lacked: Content = {"positive": None, "miss_cost": 1.0, "relabel": (), "ranges": None}
    lacked |= {"misses": None, "target_marks": None, "case": "keep"}
    lacked |= {"noise": (), "familiarity": None}
    read_as_written = {"marks": (), "ignores_case": False}
    lacked_by_part: dict[str, Content] = {
        "column": {"unit": None, "is_text": False, "origin": None} | read_as_written,
        "pipeline": {"cut": None},
        "words": {"any_script": False},
    }
    parts: Content = _each_part(model, lambda part: lacked_by_part.get(part[PART], {}) | part)
    return lacked | parts | {"method": 2 if "positive" in model else 1}


def _each_part(value: Any, change: Callable[[Content], Content]) -> Any:
    if type(value) in (list, tuple):
        return type(value)(_each_part(each, change) for each in value)
    if type(value) is not dict:
        return value
    inner = {key: _each_part(each, change) for key, each in value.items()}
    return change(inner) if PART in inner else inner


# The folds, permutations and steps of an unfinished Cell need none. They lie under its id, which
# holds the method, and a Cell of another method is never resumed.
_STEPS: dict[tuple[str, int], Callable[[Content], Content]] = {
    ("result", 1): _result_1,
    ("result", 2): _result_2,
    ("study", 1): _study_1,
    ("reference", 1): _reference_1,
    ("model", 1): _model_1,
}
