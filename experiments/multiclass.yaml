# The four multiclass strategies, on data with three to seven classes.
sweeps:
  - dataset=iris,wine,glass,vehicle,zoo kernel=linear,rbf multiclass=ovo,ovo_sum,ova,ova_prob
