_target_: harness.data.bundled.Bundled
name: house-votes-84
credit: Congressional Quarterly and J. Schlimmer (UCI dataset 105)
