"""From the key `transform` to its names, and to the transformers of the user's YAML files."""

from typing import Any

from sklearn.base import BaseEstimator
from sklearn.pipeline import make_pipeline

from harness.errors import InputError
from harness.planning.catalog import Catalog
from harness.planning.config import checked_names
from harness.preprocessing.spectra import ALONG_ROWS

_SPECTRA = ["none", *ALONG_ROWS]  # what `spectra` stands for
_BUILT_IN = [*_SPECTRA, "spectra"]


def transform_names(given: Any, catalog: Catalog) -> tuple[str, ...]:
    own = catalog.paths("transform")
    if taken := own.keys() & _BUILT_IN:
        raise InputError(f"There is already a transform '{min(taken)}'. Rename {own[min(taken)]}.")
    names = checked_names("transform", "none" if given is None else given, [*_BUILT_IN, *own])
    expanded = (each for name in names for each in (_SPECTRA if name == "spectra" else [name]))
    return tuple(dict.fromkeys(expanded))


def own_transformers(names: tuple[str, ...], catalog: Catalog) -> dict[str, Any]:
    """Unfitted, by name."""
    found = {}
    for name in (each for each in names if each not in _BUILT_IN):
        where = f"transform/{name}.yaml"
        found[name] = _built(catalog.load("transform", name), where, catalog)
        if not (hasattr(found[name], "fit_transform") and hasattr(found[name], "transform")):
            raise InputError(f"{where} names {found[name]}, which cannot transform new rows.")
    return found


def _built(node: Any, where: str, catalog: Catalog) -> Any:
    keys = set(node) if isinstance(node, dict) else set()
    if keys == {"steps"} and isinstance(node["steps"], list) and node["steps"]:
        steps = [_built(each, where, catalog) for each in node["steps"]]
        if unfit := [each for each in steps if not hasattr(each, "transform")]:
            raise InputError(f"{where} names {unfit[0]}, which cannot transform new rows.")
        return make_pipeline(*steps)
    if keys - {"params"} != {"estimator"} or not isinstance(node.get("params") or {}, dict):
        raise InputError(
            f"{where} must hold an estimator, such as sklearn.preprocessing.PowerTransformer, with "
            "any parameters under params, or else a list of those under steps."
        )
    kind = catalog.locate(node["estimator"])
    if not (isinstance(kind, type) and issubclass(kind, BaseEstimator)):
        raise InputError(f"{where} names {node['estimator']}, which is no scikit-learn estimator.")
    params = {key: _value(each, where, catalog) for key, each in (node.get("params") or {}).items()}
    # YAML has no tuples, which scikit-learn insists on for a range.
    params |= {k: tuple(v) for k, v in params.items() if k.endswith("_range") and type(v) is list}
    try:
        return kind(**params)
    except TypeError as error:
        raise InputError(f"{where}: {error}.") from error


def _value(given: Any, where: str, catalog: Catalog) -> Any:
    if isinstance(given, dict) and given.keys() == {"function"}:
        return catalog.locate(given["function"])
    if isinstance(given, dict) and given.keys() & {"estimator", "steps"}:
        return _built(given, where, catalog)
    return [_value(each, where, catalog) for each in given] if isinstance(given, list) else given
