"""The figures, drawn as SVG."""
