_target_: harness.learners.tree.Tree
name: tree
grid:
  cp: [0.1, 0.05, 0.02, 0.01, 0.005, 0.002, 0.001, 0]
  min_leaf: [7, 3, 1]
