_target_: harness.data.bundled.Bundled
name: sonar
credit: R. P. Gorman and T. Sejnowski (UCI dataset 151)
