"""What the Comparisons of a Study show."""
