"""The `sync` command."""

from harness.cli.arguments import open_workspace, workspace_parser
from harness.console import err
from harness.results.secrets import redact
from harness.running.publisher import Publisher
from harness.tracking.store import study_uri


def main(arguments: list[str]) -> int:
    parser = workspace_parser("sync")
    parser.add_argument(
        "--tracking-uri",
        metavar="URI",
        help="default: $MLFLOW_TRACKING_URI, else the tracking.uri of each study's last sweep, "
        "else the workspace's own store",
    )
    options = parser.parse_args(arguments)
    workspace = open_workspace(options.workspace)
    if not (studies := workspace.studies.records()):
        workspace.studies.find(None)  # refuses an empty workspace
    failed = set[str | None]()
    # The study last run goes last, and so is the server's latest too.
    for study in sorted(studies, key=lambda study: study.name == workspace.studies.last_name()):
        uri = study_uri(workspace, study.name, options.tracking_uri)
        if uri in failed:
            continue
        with err.status("Publishing"):
            publisher, results = Publisher(workspace, uri, []), workspace.results(study)
            publisher.mirror(study, results)
            publisher.attach(study)
            if not publisher.finish():
                failed.add(uri)
            elif study.cell_ids:
                where = f"MLflow at {redact(uri)}" if uri else "MLflow"
                err.print(f"{where} has all {len(results)} results of '{study.name}'.")
    return int(bool(failed))
