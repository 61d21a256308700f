_target_: harness.data.bundled.Bundled
name: vehicle
credit: P. Mowforth and B. Shepherd, the Turing Institute, Glasgow (UCI dataset 149)
