"""From training rows to a tuned model: the candidates, their trials, and the winner's refit."""
