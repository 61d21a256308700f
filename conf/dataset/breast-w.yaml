_target_: harness.data.bundled.Bundled
name: breast-w
credit: W. H. Wolberg, University of Wisconsin Hospitals, and O. Mangasarian (UCI dataset 15)
