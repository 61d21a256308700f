# Tunes the kernel too. Each one keeps its own grid, and the first wins a tie.
name: auto
kernels: [linear, poly, rbf, laplace, learnt]
