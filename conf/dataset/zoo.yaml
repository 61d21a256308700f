_target_: harness.data.bundled.Bundled
name: zoo
credit: R. Forsyth (UCI dataset 111)
