_target_: harness.data.bundled.FromScikitLearn
name: wdbc
loader: load_breast_cancer
credit: W. H. Wolberg, W. N. Street and O. L. Mangasarian (UCI dataset 17)
