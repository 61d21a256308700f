_target_: harness.data.remote.openml.OpenML
id: null  # a dataset's number or name
name: null  # by default its name on OpenML
target: null  # the label column; a column is a name or a 1-based position
drop: null  # columns to leave out
keep: null  # columns to use even though they look like ids, dates or free text
categorical: null  # columns whose numbers are codes
group: null  # rows that share this column's value stay in one fold; null looks for one, none does not
group_pattern: null  # a regular expression for the part of that value which is the group
fold: null  # each value of this column is one outer fold
weight: null  # the column of the rows' weights
time: null  # the columns that order the rows, to test on later ones; null looks for them, none does not
day_first: null  # true or false, for dates such as 01/02/2024
text: null  # columns to use as words
missing: null  # further cell values that mean "missing", such as -999
marks: null  # none keeps a far and repeated -999 or 9999 as a number
case: null  # keep or ignore; null reads yes, Yes and YES as one
na_label: null  # class or missing: what the label NA means
relabel: null  # renames or merges labels, as in {'oak.':oak}
server: null  # by default $HARNESS_OPENML_SERVER, else https://www.openml.org
timeout: 8.0  # seconds of silence from the server
