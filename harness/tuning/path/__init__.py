"""The path Search: it shares kernel values across a grid and warm-starts along C or ν."""
