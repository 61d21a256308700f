# The k columns with the largest ANOVA F, chosen inside each training fold.
name: anova
k: 10
