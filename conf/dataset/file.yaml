_target_: harness.data.files.source.File
path: null  # a table in any format below, compressed or not; or a folder of graphs in the TU format
test_path: null  # a test file, which becomes the single outer split
labels_path: null  # a file with the labels, matched by a shared id column or else in order
name: null  # by default the file's stem
target: null  # the label column; a column is a name or a 1-based position
drop: null  # columns to leave out
keep: null  # columns to use even though they look like ids, dates or free text
categorical: null  # columns whose numbers are codes
group: null  # rows that share this column's value stay in one fold; null looks for one, none does not
group_pattern: null  # a regular expression for the part of that value which is the group
fold: null  # each value of this column is one outer fold
weight: null  # the column of the rows' weights; none also ignores those of an ARFF file
time: null  # the columns that order the rows, to test on later ones; null looks for them, none does not
day_first: null  # true or false, for dates such as 01/02/2024
text: null  # columns to use as words
missing: null  # further cell values that mean "missing", such as -999
marks: null  # none keeps a far and repeated -999 or 9999 as a number
case: null  # keep or ignore; null reads yes, Yes and YES as one
na_label: null  # class or missing: what the label NA means
relabel: null  # renames or merges labels, as in {'oak.':oak}

# How the file is written. What is null is worked out from the file.
format: null  # text, excel, parquet, arff, libsvm, spss, stata, sas, r, matlab or numpy
separator: null  # one character, or tab, space, comma or semicolon
decimal: null  # point or comma
quote: double  # double, single, none, or multiline: double quotes may enclose lines that look like rows
header: null  # true or false
skip_lines: null  # lines above the header
skip_footer: null  # lines to ignore at the end
transpose: null  # true if the samples are in columns
encoding: null  # such as cp1251
sheet: null  # a sheet, a file in a zip archive, or an object of R, MATLAB or NumPy: a name or position
