# Tunes the kernel too. Each one keeps its own grid, and the first wins a tie.
name: auto
kernels: [rbf, learnt]  # on words and sparse rows, linear stands in for learnt
