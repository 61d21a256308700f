# Problems in the plane whose structure is known. Where the Bayes error is too, it is shown beside.
sweeps:
  - dataset=blobs,gaussians,xor,noise,circles,moons kernel=linear,quadratic,rbf
