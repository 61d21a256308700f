# A list is tuned on inner folds and a scalar is fixed. null takes the default from the kernel's or
# the learner's own file. There, auto is a grid that the data places and that grows at a winning edge.
defaults:
  - _self_
  - dataset: iris
  - learner: c_svm
  - kernel: rbf
  - reduce: none
  - compute: local
  - experiment: null

task: null  # classification, regression or novelty; null goes by the target

dataset:
  max_rows: null  # a seeded stratified sample
  copies: null  # together keeps identical rows in one fold, apart does not; null goes by the data
  normal: null  # the label of the normal rows, which sets task=novelty; all others are novel
  positive: null  # of two classes, the one to detect; null is the rarer

kernel:
  gamma: null
  sigma: null  # rbf's bandwidth, in place of gamma = 1/(2σ²)
  degree: null
  coef0: null
  k: null
  depth: null

C: null
nu: null
epsilon: null  # for regression: half the tube's width, in deviations of the target
cp: null
min_leaf: null
c_per_row: false  # divide C by the number of training rows
multiclass: ovo  # ovo, ovo_sum, ova (or ovr), ova_prob
transform: none  # snv, d1, d2, snv_d1, snv_d2; spectra tunes over all; or your transform/NAME.yaml
scale: standard  # standard, minmax, rank, none
target_scale: null  # linear or log; null tunes over both where a positive target is skewed
encoding: null  # of over 20 categories: one_hot or target; null tunes over both from 100 on
reduce:
  k: null
  kernel: rbf  # for kernel_pca
  gamma: null  # null is one over the median distance
  degree: null
ngrams: 1  # for dataset.text: 1 is single words, and 2 adds pairs
class_weight: null  # none, balanced, or as in {Yes:5,No:1}; null balances a rare class
solver: dual  # or primal, or auto: for the linear kernel
tol: 0.001  # the dual's largest violation of the KKT conditions
max_iter: null  # iterations per binary problem; null is LIBSVM's max(10⁷, 100n)

# error, balanced_error, macro_f1, auc, mcc, brier, log_loss; for two classes also f1,
# average_precision and cost. For regression rmse, mae or r2. null is error or rmse, but
# balanced_error or cost where a class is rare or weighted.
metric: null
probabilities: false  # calibrate inside each outer fold, and assess that
threshold: null  # for two classes: tuned, none, or a probability; null goes by the metric
min_sensitivity: null  # what a tuned threshold must reach
min_specificity: null  # for novelty, null is 0.95
miss_cost: 1  # a missed positive, in false alarms; any other value makes cost the default metric

cv:
  outer: 5  # or loo: leave one row, or one group, out
  inner: 5
  repeats: 1
  test_share: null  # such as 0.25: one held-out split in place of the outer folds
  gap: 0  # with dataset.time: time steps left out before each test block
seed: 0
baselines: [tree]
against: null  # whom the verdict compares with; null is the tree, else the first baseline
interval: calibrated  # or corrected_t: Nadeau and Bengio's
permutations: 0  # reruns on shuffled labels, for a test against chance
importance: false  # shuffle each column among the test rows, to see what the model relies on
learning_curve: false  # repeat the tuning on fewer training rows
large: false  # on large data, sets the next two and cv.test_share by a fixed rule
tune_rows: null  # the search runs on a sample of this many training rows; null is all, unless large
region_rows: null  # local SVMs, each on a region of about this many rows; null is all, unless large
search: path  # or libsvm: one plain scikit-learn fit per candidate

compute:
  workers: null  # all cores
  memory: null  # for kernel values, as in 4GB; null is half of the machine's
  timeout: null  # seconds of wall time for one Cell

tolerance:  # how far `check` lets a number move
  error: 0.002  # also the Cell's metric and the winning inner score
  fold_error: 0.01
  size: 0.01  # a share of the support vectors or leaves
  params: 0  # outer folds that may choose another candidate
  time: null  # the largest slowdown, such as 1.5; null only advises

study: null  # the preset's name, else "default"
workspace: null  # $HARNESS_WORKSPACE, else "outputs"
tracking:
  uri: null  # $MLFLOW_TRACKING_URI, else the workspace's SQLite file

sweeps: []  # a preset's command lines
