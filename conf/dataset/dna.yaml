_target_: harness.data.bundled.Bundled
name: dna
credit: G. Towell, M. Noordewier, J. Shavlik and R. King (derived from UCI dataset 69)
