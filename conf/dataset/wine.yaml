_target_: harness.data.bundled.FromScikitLearn
name: wine
loader: load_wine
credit: M. Forina and S. Aeberhard (UCI dataset 109)
