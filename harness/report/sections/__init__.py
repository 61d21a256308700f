"""The parts of the page. Each gives Sections, and one without blocks is left out."""
