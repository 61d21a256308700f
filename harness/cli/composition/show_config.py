"""What --cfg and --info print."""

import argparse
from typing import Any

import yaml

from harness.cli.composition.sweep import compose_sweep
from harness.errors import InputError
from harness.results.secrets import redact
from harness.yaml_files import at


def show_config(options: argparse.Namespace) -> None:
    sweep = compose_sweep(options.overrides, options.multirun, options.config_dir)
    if options.info:
        sweep.catalog.print_info(options.info, list(sweep.points[0].groups))
        return
    hydra = {} if options.cfg == "job" else {"hydra": {"launcher": sweep.points[0].launcher()}}
    jobs = [point.values() if options.resolve else point.config for point in sweep.points]
    configs = [hydra] if options.cfg == "hydra" else [hydra | _public(job) for job in jobs]
    if options.package not in (None, "_global_"):
        configs = [at(config, options.package, ...) for config in configs]
        if ... in configs:
            raise InputError(f"--package {options.package} is not in this config.")
    text = yaml.safe_dump_all(configs, sort_keys=False, default_flow_style=None)
    print(redact(text.removesuffix("...\n")), end="")


def _public(config: Any) -> Any:
    """Without the paths of our own classes, which may move."""
    if not isinstance(config, dict):
        return config
    is_ours = str(config.get("_target_")).startswith("harness.")
    return {k: _public(v) for k, v in config.items() if not (is_ours and k == "_target_")}
