"""The user's own files. Each format's reader yields Tables of a bounded number of rows."""
