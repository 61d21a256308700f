"""Which SVM suits your data, how well will it generalise, and does it beat a tree?"""
