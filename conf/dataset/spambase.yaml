_target_: harness.data.bundled.Bundled
name: spambase
credit: M. Hopkins, E. Reeber, G. Forman and J. Suermondt (UCI dataset 94)
