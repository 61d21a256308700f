_target_: harness.data.bundled.FromScikitLearn
name: digits
loader: load_digits
credit: E. Alpaydin and C. Kaynak (the test part of UCI dataset 80)
