_target_: harness.data.remote.openml.OpenMLSuite
id: null  # a suite's number or alias; each task is one dataset
skip_above_rows: null  # skip tasks with more rows than this
skip_above_features: null  # skip tasks with more features than this
server: null  # by default $HARNESS_OPENML_SERVER, else https://www.openml.org
timeout: 8.0  # seconds of silence from the server
