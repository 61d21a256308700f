"""The HTML report and its tables and figures."""
