# What `check` recomputes: every learner, kernel and multiclass strategy at least once on real data.
# The globs take in a new kernel or baseline by themselves.
# The grids are small and well conditioned, so that rounding cannot tip a choice.
cv:
  outer: 3
  inner: 3
baselines: []
sweeps:
  - search=libsvm,path dataset=sonar kernel=glob(*,exclude=[auto,spectrum,wl,precomputed])
    C=[0.05,8] kernel.gamma=[0.005,0.05] kernel.degree=3
  - search=libsvm,path dataset=glass learner=c_svm,nu_svm multiclass=ovo,ovo_sum,ova,ova_prob
    C=[1,16] nu=[0.5,0.07] kernel.gamma=0.5
  - search=libsvm,path dataset=wine kernel=auto kernel.kernels=[linear,poly,rbf,laplace,learnt] C=[0.1,4] kernel.gamma=0.1 kernel.degree=2
  - search=libsvm,path dataset=glass class_weight=balanced metric=balanced_error C=[1,16] kernel.gamma=0.125
  - search=libsvm,path dataset=breast-w scale=minmax c_per_row=true metric=auc C=[10,1000] kernel.gamma=0.5
  - search=libsvm,path dataset=house-votes-84 kernel=laplace metric=macro_f1 C=[0.3,10] kernel.gamma=0.125
  - search=libsvm,path dataset=sonar reduce=pca,anova reduce.k=[5,20] C=4 kernel.gamma=0.03
  - search=libsvm,path dataset=vehicle,house-votes-84 learner=tree
  - dataset=sonar learner=glob(*,exclude=[*_svm,tree,ridge,isolation_forest])
  - dataset=sonar learner=hard_svm kernel=linear,rbf kernel.gamma=[0.005,0.05]
  - dataset=iris learner=hard_svm kernel=linear
  - dataset=wdbc kernel=linear solver=primal C=[0.05,1]
  - search=libsvm,path dataset=promoters learner=c_svm,tree kernel=spectrum kernel.k=[3,4] C=[1,8]
  - search=libsvm,path dataset=file dataset.path=$PRESET_DIR/data/chains kernel=wl kernel.depth=[1,2] C=[1,8]
  - search=libsvm,path dataset=zoo kernel=precomputed kernel.path=$PRESET_DIR/data/zoo-matches.npy C=[0.05,1]
  - search=libsvm,path dataset=wdbc learner=c_svm,tree min_sensitivity=0.95 metric=specificity C=[0.3,10] kernel.gamma=0.03 cp=0.01 min_leaf=7
  - search=libsvm,path dataset=ionosphere class_weight={bad:3} miss_cost=4 threshold=0.2 C=[0.3,10] kernel.gamma=0.03
  - search=libsvm,path dataset=wine metric=log_loss C=[0.05,4] kernel.gamma=0.1
  - search=libsvm,path dataset=austen dataset.max_rows=180 kernel=linear C=[0.5,8] ngrams=[1,2]
  - dataset=wine C=4 kernel.gamma=0.1 importance=true learning_curve=true
  - search=libsvm,path dataset=auto-mpg learner=c_svm,nu_svm C=[0.3,4] epsilon=[0.05,0.3] nu=[0.3,0.6] kernel.gamma=0.125
  - search=libsvm,path dataset=diabetes learner=tree
  - dataset=diabetes learner=ridge
  - search=libsvm,path dataset=ionosphere dataset.normal=good kernel=rbf,laplace baselines=[isolation_forest,knn]
