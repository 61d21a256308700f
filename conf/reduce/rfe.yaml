# The k columns that SVM-RFE leaves, chosen inside each training fold.
name: rfe
k: 10
