# ε-SVR and ν-SVR against the regression tree and ridge.
baselines: [tree, ridge]
sweeps:
  - dataset=concrete,auto-mpg,diabetes,friedman,sinc learner=c_svm,nu_svm kernel=linear,rbf
