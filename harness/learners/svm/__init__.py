"""The SVM formulations, and the models that they fit."""
