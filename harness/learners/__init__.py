"""Models with their preprocessing and candidates. They predict; the harness scores."""
