"""How far a score, or a difference of two, may lie from the truth. There are two methods."""
