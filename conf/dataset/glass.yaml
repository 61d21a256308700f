_target_: harness.data.bundled.Bundled
name: glass
credit: B. German and V. Spiehler (UCI dataset 42)
