# The first k principal components in a kernel's feature space, fitted inside each training fold.
name: kernel_pca
k: 10
