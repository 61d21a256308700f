"""The `report` command."""

from harness.cli.arguments import open_workspace, workspace_parser
from harness.console import err, note
from harness.running.publisher import Publisher
from harness.tracking.fetching import fetch_study
from harness.tracking.store import server_uri, study_uri


def main(arguments: list[str]) -> int:
    parser = workspace_parser("report", study=True)
    parser.add_argument(
        "--tracking-uri", metavar="URI", help="read the results from this MLflow server alone"
    )
    options = parser.parse_args(arguments)
    workspace = open_workspace(options.workspace)
    if options.tracking_uri and (source := server_uri(options.tracking_uri)):
        with err.status("Reading the server"):
            study, results = fetch_study(workspace, options.study, source)
    else:
        study = workspace.studies.find(options.study)
        results = workspace.results(study)
    if missing := len(study.cell_ids) - len(results):
        note(f"{missing} of the study's {len(study.cell_ids)} Cells have no Result yet.")

    uri = study_uri(workspace, study.name, options.tracking_uri)
    with err.status("Writing the report"), workspace.lock("reports"):
        from harness.report.page import write_report

        publisher = Publisher(workspace, uri, [study.name])
        report = write_report(study, results, workspace.report_folder(study.name), with_pdf=True)
    print(report, flush=True)
    with err.status("Attaching it in MLflow"):
        publisher.attach(study)
        publisher.finish()
    return 0
