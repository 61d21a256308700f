_target_: harness.data.bundled.Bundled
name: auto-mpg
credit: R. Quinlan and StatLib (UCI dataset 9)
