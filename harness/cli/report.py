"""The `report` command."""

from harness.cli.arguments import open_workspace, workspace_parser


def main(arguments: list[str]) -> int:
    options = workspace_parser("report", study=True).parse_args(arguments)
    workspace = open_workspace(options.workspace)
    study = workspace.study(options.study)

    from harness.report.page import write_report

    print(write_report(study, workspace.results(study), workspace.report_folder(study.name)))
    return 0
