_target_: harness.data.bundled.Bundled
name: satimage
credit: A. Srinivasan (UCI dataset 146)
