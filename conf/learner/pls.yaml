# Partial least squares. For classes it is PLS-DA, which regresses on their indicators.
_target_: harness.learners.pls.Pls
name: pls
grid:
  components: [1, 2, 3, 4, 6, 8, 10, 12, 15, 20]
