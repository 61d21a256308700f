_target_: harness.data.bundled.Bundled
name: ionosphere
credit: V. Sigillito, Johns Hopkins APL (UCI dataset 52)
