_target_: harness.data.bundled.Bundled
name: concrete
credit: I-Cheng Yeh (UCI dataset 165)
