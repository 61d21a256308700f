"""From keys to configs. The command, `benchmark` and `TunedSVC` all come through here.

It follows Hydra's rules, and a test holds the two equal. Hydra itself would cost a fifth of a
second for each job, and cannot run inside a user's own Hydra program.
"""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from harness.errors import InputError, unknown
from harness.locations import CONF
from harness.planning.catalog import GROUPS, Catalog, root_defaults
from harness.planning.interpolation import Verbatim, resolved
from harness.yaml_files import flattened, merged, read_yaml

# By key as it is typed, such as "cv.outer" or "+learner.grid.p". A group's value is the name of a
# YAML, or a section of its own.
Keys = Mapping[str, Any]


@dataclass(frozen=True, eq=False)
class Job:
    """One point of a sweep: a whole config."""

    unresolved: dict[str, Any]
    catalog: Catalog
    applied: tuple[str, ...]  # those of the given keys that it has
    typed: tuple[str, ...]  # those of them that came from the user, not from a preset

    @cached_property
    def values(self) -> dict[str, Any]:
        values: dict[str, Any] = resolved(self.unresolved, self.unresolved)
        return values

    def __getitem__(self, key: str) -> Any:
        return self.values[key]

    def with_learner(self, section: dict[str, Any]) -> "Job":
        return replace(self, unresolved=self.unresolved | {"learner": section})

    def section(self, group: str, name: str) -> dict[str, Any]:
        """Another YAML of a group, such as a baseline's, as it would be if it were chosen."""
        own, root_keys = self.catalog.load(group, name), _root().get(group, {})
        shared = {key: self.unresolved[group].get(key) for key in root_keys}
        section: dict[str, Any] = resolved(own, self.unresolved | {group: shared | own}, group)
        return section


def compose(
    sweep: Iterable[Keys],
    catalog: Catalog,
    required: Collection[str],
    spelt: Callable[[str], str] = str,
) -> list[Job]:
    """Each key is set in the Jobs that have it, and for a `required` one some Job must.

    A preset's key may fit none of them, but must exist. `spelt` shows a key in messages.
    """
    jobs, unapplied = [], dict[str, None]()
    for keys in sweep:
        jobs.append(_job(keys, catalog, required))
        unapplied |= {key: None for key in map(plain_key, keys) if key not in jobs[-1].applied}
    for key in unapplied:
        if not any(key in job.applied for job in jobs):
            _refuse(key, catalog, spelt, key in required)
    return jobs


def plain_key(typed: str) -> str:
    """Without the sign with which Hydra adds or deletes a key."""
    return typed.lstrip("+~")


def _root() -> dict[str, Any]:
    return read_yaml(CONF / "config.yaml")


def _job(keys: Keys, catalog: Catalog, required: Collection[str]) -> Job:
    config = _root()
    chosen = {group: name for entry in config.pop("defaults")[1:] for group, name in entry.items()}
    typed = {plain_key(key): value for key, value in keys.items() if plain_key(key) in GROUPS}
    if preset := typed.get("experiment"):
        chosen |= catalog.preset_choices(preset)
    for group, choice in (chosen | typed).items():
        if isinstance(choice, dict):
            config = merged(config, {group: dict(choice)})
        elif choice is not None:
            config = merged(config, catalog.fragment(group, str(choice)))
    config.pop("hydra", None)
    applied = [*typed]
    for key, value in keys.items():
        if key.lstrip("+").startswith(("hydra.", "hydra/")) or (
            plain_key(key) not in GROUPS and _set(config, key, value)
        ):
            applied.append(plain_key(key))
    if preset and config["study"] is None:
        config["study"] = Verbatim(preset)
    return Job(config, catalog, tuple(applied), tuple(k for k in applied if k in required))


def _set(config: dict[str, Any], typed: str, value: Any) -> bool:
    """False if the config has no such key, and no + asks for it."""
    place: Any = config
    steps = plain_key(typed).split(".")
    for depth, step in enumerate(steps, 1):
        key: Any = int(step) if isinstance(place, list) and step.isdigit() else step
        if isinstance(place, dict) and typed.startswith("+") and place.get(key) is None:
            place[key] = {}
        known = range(len(place)) if isinstance(place, list) else place
        if not isinstance(place, dict | list) or key not in known:
            return False
        if depth < len(steps):
            place = place[key]
    if typed.startswith("~"):
        del place[key]
    else:
        place[key] = merged({"": place[key]}, {"": value})[""]
    return True


def _refuse(key: str, catalog: Catalog, spelt: Callable[[str], str], is_required: bool) -> None:
    section = key.partition(".")[0]
    by_yaml = {
        name: flattened(catalog.load(section, name), f"{section}.")
        for name in (catalog.paths(section) if section in GROUPS else ())
    }
    if owners := [name for name, keys in by_yaml.items() if key in keys]:
        if is_required:
            raise InputError(f"{spelt(key)} applies only to {section}={', '.join(owners)}.")
        return
    known = {*GROUPS, *root_defaults(), *(key for keys in by_yaml.values() for key in keys)}
    known = {each for each in known if each.startswith(f"{section}.")} or known
    hidden = ("defaults", "sweeps", "_target_")
    raise unknown("key", spelt(key), (spelt(each) for each in known if not each.endswith(hidden)))
