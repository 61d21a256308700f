_target_: harness.data.bundled.Bundled
name: promoters
credit: C. Harley, R. Reynolds, M. Noordewier and J. Shavlik (UCI dataset 67)
kind: strings
