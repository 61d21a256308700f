_target_: harness.data.bundled.FromScikitLearn
name: iris
loader: load_iris
credit: R. A. Fisher (UCI dataset 53)
