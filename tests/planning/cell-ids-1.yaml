# The Cell ids that the first release gave these sweeps. Lines are added, never changed.
"":
  21419641a5a4a412 4011480e6ee55d1b
"dataset=sonar kernel=linear,poly,rbf,sigmoid,laplace,laplace_l1,quadratic,squares,paraboloid,auto baselines=[]":
  139cc5b0c448f4e2 609d8238f0a0add1 671d5c34db8c12cf 67e4f6989d2f1cbf 881c37e233d525e6 ac71dd499870da44 b1a15fcd65f7fe55 ca312afc7fe9ad31 cf54c59c9d16317f e17e5c73c70e514a
"dataset=wine learner=nu_svm,hard_svm multiclass=ovo,ova,ova_prob,ovo_sum baselines=[]":
  3a768fbc3c5e079f 3cf4e719e1a9b76d 80f515a24080d4a9 9c76a7d1bcefd1d3 9c8689dfcd9619fd b0d794ca29c786a2 ec3dcc87002aed63 f15a938de1b39d6d
"dataset=house-votes-84 baselines=[logistic,knn,forest,boosting,majority]":
  17aefa7933f92ede 3d3bc2a23a9e8012 5ae43822d94f2685 8b211b0ff38462d7 fa6eabbe0faa3964 fbb954d79fbfc747
"dataset=glass metric=balanced_error,macro_f1,auc class_weight=balanced seed=3 cv.repeats=2 cv.inner=3":
  68b0ebb1be2deffa 8231a76155baea95 86e35caceccb0852 b5d747c52bd08300 d058b909097b18fb e3d783c022ecf6e1
"dataset=promoters kernel=spectrum":
  eab7eae9847161b3 fc8a27085ec7bce2
"dataset=vehicle dataset.max_rows=200 reduce=pca,anova scale=minmax C=[1,4] kernel.sigma=2":
  106f9cbf1b5c8ad1 69eabe78704811c5 ba4e0c3fe41bac46 cce59c92e2bddbd7
"dataset=moons,xor,noise kernel=linear c_per_row=true tol=0.01 max_iter=1000":
  67d592eb6ad77c58 7af0a51dca1ca23b 868cff2fa33e77ba b9092c3046c08279 ea0b742a7480d35d fd32622c3ad03a85
"dataset=zoo kernel=linear solver=primal cp=0.01 min_leaf=[1,5]":
  3cb3873723091ac3 9fde07c07e561bfb
