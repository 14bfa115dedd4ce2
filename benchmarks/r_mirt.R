# R's mirt, at its defaults. Prints JSON.
#   Rscript r_mirt.R both ANSWERS.csv             the GRM and the mixture of one scale
#   Rscript r_mirt.R scales DATA.csv SCALES.json  a plain GRM for each scale
suppressMessages({library(mirt); library(jsonlite)})
arguments <- commandArgs(TRUE)
answers <- read.csv(arguments[2])

if (arguments[1] == "scales") {
  seconds <- system.time(for (items in fromJSON(arguments[3], simplifyMatrix = FALSE)) {
    own <- answers[, items]
    mirt(own[rowSums(!is.na(own)) > 0, ], 1, "graded", verbose = FALSE)
  })[["elapsed"]]
  cat(toJSON(list(seconds = seconds), auto_unbox = TRUE))
} else {
  categories <- max(answers)
  seconds <- system.time({
    grm <- mirt(answers, 1, "graded", verbose = FALSE)
    # The second class is held to uniform answering: no slope, and thresholds at equal steps.
    values <- multipleGroup(answers, 1, itemtype = "graded", dentype = "mixture-2", pars = "values")
    random <- values$group == "MIXTURE_2" & values$class == "graded"
    values$value[random] <- c(0, qlogis(1 - seq_len(categories - 1) / categories))
    values$est[random] <- FALSE
    mixture <- multipleGroup(answers, 1, itemtype = "graded", dentype = "mixture-2", pars = values, verbose = FALSE)
  })[["elapsed"]]
  estimates <- coef(mixture, simplify = TRUE)
  cat(toJSON(list(
    seconds = seconds,
    grm = unname(coef(grm, simplify = TRUE)$items),
    mixture = unname(estimates[[1]]$items),
    prevalence = estimates[[2]]$class_proportion[[1]]
  ), auto_unbox = TRUE, digits = NA))
}
