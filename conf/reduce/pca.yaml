# The first k principal components, fitted inside each training fold.
name: pca
k: 10
