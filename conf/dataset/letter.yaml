_target_: harness.data.bundled.Bundled
name: letter
credit: D. J. Slate (UCI dataset 59)
