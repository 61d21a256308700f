"""The `fit` command."""

import argparse
import shlex
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from harness.cli.arguments import config_parser, open_workspace
from harness.console import complain, err, note, out, working
from harness.errors import Infeasible, InputError
from harness.results.secrets import redact
from harness.running.pools.opening import open_pool
from harness.running.pools.processes import WorkerDied, warm_up

if TYPE_CHECKING:
    from harness.models.provenance import Provenance
    from harness.planning.plan import Plan
    from harness.results.workspace import Workspace

_ONE_MODEL = "fit makes one model, and this command names several."


def main(arguments: list[str]) -> int:
    options = _parse(arguments)
    warm_up()  # before the slow imports, so that the workers' run beside them

    with err.status("Starting"):
        from harness.evaluation.inspections.probabilities import flip_probability
        from harness.learners.probabilities import PairSigmoids
        from harness.models.fit_warnings import fit_warnings, why_useless
        from harness.models.provenance import Provenance
        from harness.models.saving import require_replaceable, save
        from harness.models.training import train
        from harness.running.progress import progress_bar
        from harness.running.runner import run
        from harness.tuning.selection import NoCandidate

    folder = options.model.expanduser().resolve()
    require_replaceable(folder)
    plan = _plan_one(options)
    cell, workspace = plan.cells[0], open_workspace(plan.config.workspace)
    if workspace.root.is_relative_to(folder):
        raise InputError(f"--model {folder} would hold the workspace. Name another folder.")
    folder.parent.mkdir(parents=True, exist_ok=True)

    command = shlex.join(["python", "-m", "harness", "fit", *map(redact, arguments)])
    with progress_bar(fitted=cell) as observer:
        results = run(plan, workspace, command, observer).results
    result = results[0]
    try:
        if result.status != "ok":
            raise NoCandidate(result.reason)
        pool = open_pool(plan.config.compute, workspace.warn)
        with closing(pool), working("Fitting the model"):
            model = train(
                cell, pool, options.probabilities or plan.config.probabilities, result.folds
            )
    except (Infeasible, NoCandidate) as error:
        complain(f"No model was saved. {error}")
        return 1
    except WorkerDied as error:
        complain(f"No model was saved. Its worker crashed, or ran out of memory ({error}).")
        return 1
    if cause := why_useless(model, cell):
        complain(f"No model was saved. {cause}")
        return 1
    flip = None
    if isinstance(model.calibration, PairSigmoids):
        flip = flip_probability(cell.spec.task, model.calibration, model.pipeline.cut)
    provenance = Provenance(result, model.pipeline.model.params, plan.reading_options, flip)
    with working("Saving the model"):
        save(model, cell.dataset, provenance.facts(), folder)
    out.print(f"{provenance.summary()}\nModel: {folder}")
    for text in fit_warnings(model, cell, results, plan.reading_options):
        note(text)
    return _publish(plan, workspace, provenance, folder, options.register)


def _parse(arguments: list[str]) -> argparse.Namespace:
    parser = config_parser("fit")
    parser.add_argument("--model", type=Path, required=True, metavar="DIR", help="where to save it")
    parser.add_argument("--probabilities", action="store_true", help="calibrate probabilities")
    parser.add_argument("--register", metavar="NAME", help="add it to MLflow's model registry")
    options = parser.parse_intermixed_args(arguments)
    name = options.register
    if name is not None and (not name.strip() or set(name) & set("/:@?#%")):
        raise InputError(f"--register '{name}' would not fit in a URI. Use a name such as my-svm.")
    return options


def _plan_one(options: argparse.Namespace) -> "Plan":
    """A Plan whose first Cell is the one to fit. The others are its baselines."""
    from harness.cli.composition.sweep import compose_sweep
    from harness.cli.planning import plan_command
    from harness.models.stored_form import require_storable

    if len(compose_sweep(options.overrides, True, options.config_dir).jobs) > 1:
        raise InputError(
            f"{_ONE_MODEL} Give each key one value, or let the tuning choose, as with C=[1,10] "
            "or kernel=auto."
        )
    plan = plan_command(options)
    if len({cell.dataset for cell in plan.cells}) > 1:
        raise InputError(f"{_ONE_MODEL} Choose a single dataset.")
    require_storable(plan.cells[0])
    if options.probabilities and plan.cells[0].dataset.is_regression:
        raise InputError("--probabilities is for classes. For a number, `predict` has --interval.")
    if options.probabilities and plan.cells[0].dataset.is_novelty:
        raise InputError("--probabilities cannot work with task=novelty. `predict` has --scores.")
    if len(plan.cells[0].dataset.splits or ()) > 1:
        note("The model is fitted on all rows, those of the given test folds too.")
    return plan


def _publish(
    plan: "Plan", workspace: "Workspace", provenance: "Provenance", folder: Path, name: str | None
) -> int:
    """The folder is saved by now, so failing is an error only if `name` stays unregistered."""
    from harness.tracking.models import ModelLog
    from harness.tracking.store import explained, server_uri

    uri = server_uri(plan.config.tracking.uri)
    try:
        with err.status("Logging it in MLflow"):
            log = ModelLog(workspace, next(iter(plan.studies)), uri)
            model_id = log.log(
                folder, provenance.result, provenance.params(), provenance.estimate()
            )
        out.print(f"MLflow: models:/{model_id}")
        if name:
            out.print(f"Registered: {log.register(model_id, name)}")
    except Exception as error:  # each kind of store has errors of its own
        (complain if name else note)(
            f"The model is saved, but could not be {'registered' if name else 'logged'} in "
            f"MLflow: {explained(error, uri)}. The same command tries again."
        )
        return 1 if name else 0
    return 0
