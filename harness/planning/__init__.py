"""From the configs of a command to its Cells, all checked before anything is fitted."""
