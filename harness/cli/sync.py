"""The `sync` command."""

from harness.cli.arguments import open_workspace, workspace_parser
from harness.cli.console import err
from harness.results.mlflow_store import server_uri
from harness.running.publisher import Publisher


def main(arguments: list[str]) -> int:
    options = workspace_parser("sync").parse_args(arguments)
    workspace = open_workspace(options.workspace)
    workspace.study(None)  # refuses an empty workspace
    studies = {study.name: workspace.results(study) for study in workspace.studies()}
    publisher = Publisher(workspace, server_uri(None), list(studies))
    for name, results in studies.items():
        publisher.publish(name, results)
    with err.status("Publishing"):
        if not publisher.finish():
            return 1
    err.print(f"MLflow has all {sum(map(len, studies.values()))} results.")
    return 0
