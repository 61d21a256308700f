_target_: harness.data.remote.openml.OpenMLTask
id: null  # a classification or regression task's number; its splits become the outer folds
name: null  # by default the dataset's name and the task's number
drop: null  # columns to leave out
keep: null  # columns to use even though they look like ids, dates or free text
categorical: null  # columns whose numbers are codes
missing: null  # further cell values that mean "missing", such as -999
marks: null  # none keeps a far and repeated -999 or 9999 as a number
case: null  # keep or ignore; null reads yes, Yes and YES as one
na_label: null  # class or missing: what the label NA means
server: null  # by default $HARNESS_OPENML_SERVER, else https://www.openml.org
timeout: 8.0  # seconds of silence from the server
