_target_: harness.data.bundled.FromScikitLearn
name: diabetes
loader: load_diabetes
credit: B. Efron, T. Hastie, I. Johnstone and R. Tibshirani (2004)
