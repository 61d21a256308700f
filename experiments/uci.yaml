# The five classic kernels, C and ν, one-vs-one and one-vs-all, and kernel=auto against the tree,
# on the bundled vector sets of up to 2,000 rows.
sweeps:
  - >-
    dataset=iris,wine,wdbc,digits,sonar,ionosphere,glass,vehicle,breast-w,house-votes-84,zoo
    learner=c_svm,nu_svm kernel=linear,poly,rbf,laplace,sigmoid multiclass=ovo,ova
  - >-
    dataset=iris,wine,wdbc,digits,sonar,ionosphere,glass,vehicle,breast-w,house-votes-84,zoo
    kernel=auto
