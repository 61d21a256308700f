# Fits e1071, kernlab and rpart on the folds that peers.py wrote to a folder.
# Prints a line of dataset,model,error,size for each fold. For a number the error is the RMSE.
suppressPackageStartupMessages({
  library(e1071)
  library(kernlab)
  library(rpart)
})

with_e1071 <- function(...) function(train, test) {
  model <- svm(train[-1], train$class, scale = FALSE, ...)
  list(predict(model, test[-1]), model$tot.nSV)
}

with_kernlab <- function(...) function(train, test) {
  model <- ksvm(as.matrix(train[-1]), train$class, scaled = FALSE, type = "C-svc", ...)
  list(predict(model, as.matrix(test[-1])), nSV(model))
}

with_rpart <- function(train, test) {
  model <- rpart(class ~ ., train, method = "class", xval = 0)
  list(predict(model, test, type = "class"), sum(model$frame$var == "<leaf>"))
}

models <- list(
  linear = with_e1071(kernel = "linear", cost = 1),
  rbf = with_e1071(kernel = "radial", cost = 4, gamma = 0.03),
  poly = with_e1071(kernel = "polynomial", cost = 1, degree = 3, gamma = 0.05, coef0 = 1),
  sigmoid = with_e1071(kernel = "sigmoid", cost = 8, gamma = 0.005, coef0 = -0.5),
  laplace = with_kernlab(kernel = "laplacedot", C = 10, kpar = list(sigma = 0.1)),
  weighted = with_e1071(kernel = "radial", cost = 4, gamma = 0.03, class.weights = c("0" = 5)),
  tree = with_rpart
)

# e1071 standardises the target only together with the features, which are scaled already.
with_svr <- function(...) function(train, test) {
  centre <- mean(train$y)
  spread <- sd(train$y)
  model <- svm(train[-1], (train$y - centre) / spread, scale = FALSE, ...)
  list(predict(model, test[-1]) * spread + centre, model$tot.nSV)
}

regressors <- list(
  linear = with_svr(kernel = "linear", cost = 1, epsilon = 0.1),
  rbf = with_svr(cost = 8, gamma = 0.1, epsilon = 0.1),
  nu = with_svr(type = "nu-regression", cost = 8, gamma = 0.1, nu = 0.5),
  tree = function(train, test) {
    model <- rpart(y ~ ., train, method = "anova", xval = 0)
    list(predict(model, test), sum(model$frame$var == "<leaf>"))
  }
)

for (path in list.files(commandArgs(TRUE)[1], full.names = TRUE)) {
  rows <- read.csv(path)
  is_number <- names(rows)[1] == "y"
  if (!is_number) rows$class <- factor(rows$class)
  own <- if (is_number) regressors else models
  train <- droplevels(rows[rows$test == 0, names(rows) != "test"])
  test <- rows[rows$test == 1, names(rows) != "test"]
  for (name in names(own)) {
    fitted <- own[[name]](train, test)
    error <- if (is_number) {
      sqrt(mean((fitted[[1]] - test$y)^2))
    } else {
      mean(as.character(fitted[[1]]) != as.character(test$class))
    }
    cat(sub("_[0-9]+[.]csv$", "", basename(path)), name, error, fitted[[2]], sep = ",")
    cat("\n")
  }
}
