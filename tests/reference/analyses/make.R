# Simulates a stratified cluster sample, and writes what R's survey and mitools estimate from it.
# Run in this folder: Rscript make.R
suppressMessages({library(survey); library(mitools)})
set.seed(17)
options(survey.replicates.mse = TRUE)

# 14 zones of two schools each, in 4 regions. Schools are numbered afresh in each region.
schools <- data.frame(zone = rep(1:14, each = 2), half = 0:1, effect = rnorm(28, 0, 0.4))
schools$region <- c("north", "east", "south", "west")[(schools$zone - 1) %% 4 + 1]
schools$school <- ave(schools$zone, schools$region, FUN = seq_along)
data <- schools[rep(1:28, sample(8:16, 28, TRUE)), ]
n <- nrow(data)
data <- within(data, {
  id <- seq_len(n)
  weight <- round(exp(rnorm(n, 3 + effect, 0.4)), 3)
  trait <- rnorm(n) + effect
  born <- round(rnorm(n, 1985, 12))
  sex <- sample(c("female", "male"), n, TRUE)
  track <- sample(c("academic", "general", "vocational"), n, TRUE)
  score <- round(500 + 30 * trait + 15 * (sex == "male") - 20 * (track == "general") + 40 * effect + rnorm(n, 0, 60), 1)
  passed <- rbinom(n, 1, plogis(0.8 * trait + 0.02 * (born - 1985) + effect))
  # The rule that the tests apply. It also takes one whole school.
  rushed <- as.integer(runif(n) < plogis(-2 - trait) | (zone == 3 & half == 0))
})
for (k in 1:4) data[[paste0("q", k)]] <- findInterval(data$trait + rnorm(n, 0, 0.7), c(-1.2, -0.4, 0.4, 1.2)) + 1
for (k in 1:3) data[[paste0("pv", k)]] <- round(data$score + rnorm(n, 0, 25), 1)
data$score[sample(n, 15)] <- NA
data$born[sample(n, 10)] <- NA
data$q2[sample(n, 10)] <- NA
signs <- 2 * hadamard(15)[2:15, ] - 1
fay <- data$weight * (1 + 0.5 * signs[data$zone, ] * (2 * data$half - 1))
colnames(fay) <- paste0("fay", 1:16)
data <- cbind(data[setdiff(names(data), c("effect", "trait"))], fay)
write.csv(data, "data.csv", row.names = FALSE, na = "", quote = FALSE)

data$liking <- rowMeans(data[paste0("q", 1:4)], na.rm = TRUE)
in_zone <- outer(data$zone, 1:14, "==")
doubling <- function(half) data$weight * ifelse(in_zone, 2 * (data$half == half), 1)
replicated <- function(weights, ...) {
  svrepdesign(data = data, weights = ~weight, repweights = weights, combined.weights = TRUE, mse = TRUE, ...)
}
clustered <- svydesign(~interaction(region, school), weights = ~weight, data = data)
designs <- suppressWarnings(list(
  plain = svydesign(~1, data = data),
  weights = svydesign(~1, weights = ~weight, data = data),
  strata = svydesign(~1, strata = ~region, weights = ~weight, data = data),
  clusters = svydesign(~school, strata = ~region, weights = ~weight, data = data, nest = TRUE),
  fay = replicated(fay, type = "Fay", rho = 0.5),
  zones = replicated(cbind(doubling(0), doubling(1)), type = "other", scale = 0.5, rscales = 1),
  jk2 = replicated(doubling(1), type = "JK2"),
  jk1 = as.svrepdesign(clustered, type = "JK1", mse = TRUE),
  # No bootstrap made these weights, but its formula applies to any.
  bootstrap = replicated(fay, type = "bootstrap")
))

rows <- function(terms, estimate, se, df) {
  margin <- qt(0.975, df) * se
  data.frame(term = terms, estimate = unname(estimate), se = unname(se), low = unname(estimate - margin), high = unname(estimate + margin))
}
exact <- glm.control(epsilon = 1e-14, maxit = 100)
regression <- function(formula, design, terms, family = gaussian()) {
  fit <- do.call(svyglm, list(formula, design, family = family, control = exact))
  df <- if (inherits(design, "svyrep.design")) degf(design) - length(terms) else fit$df.residual
  rows(c("(intercept)", terms), coef(fit), SE(fit), df)
}
# A replicate design keeps its degrees of freedom in a domain, where R would count them again.
domain <- function(design, rows) {
  part <- design[rows, ]
  if (inherits(design, "svyrep.design")) part$degf <- degf(design)
  part
}
estimates <- function(design) {
  scored <- domain(design, !is.na(design$variables$score))
  mean <- svymean(~score, scored)
  shares <- svymean(~track, design)
  groups <- svyby(~score, ~track, scored, svymean, covmat = TRUE)
  contrasts <- svycontrast(groups, list(c(-1, 1, 0), c(-1, 0, 1)))
  pearson <- quote((xy - x * y) / sqrt((xx - x^2) * (yy - y^2)))
  moments <- update(scored, x = liking, y = score, xx = liking^2, yy = score^2, xy = liking * score)
  correlation <- svycontrast(svymean(~x + y + xx + yy + xy, moments, return.replicates = inherits(design, "svyrep.design")), pearson)
  fisher <- rows("liking", atanh(coef(correlation)), SE(correlation) / (1 - coef(correlation)^2), degf(scored))
  tracks <- c("academic", "general", "vocational")
  ends <- t(sapply(tracks, function(level) {
    confint(svyciprop(eval(bquote(~I(as.numeric(track == .(level))))), design, method = "xlogit", df = degf(design)))
  }))
  fits <- lapply(1:3, function(k) svyglm(as.formula(paste0("pv", k, " ~ liking + sex")), design))
  pooled <- MIcombine(fits, df.complete = fits[[1]]$df.residual)
  list(
    mean = rows("score", coef(mean), SE(mean), degf(scored)),
    proportion = transform(rows(paste("track:", tracks), coef(shares), SE(shares), 1), low = ends[, 1], high = ends[, 2]),
    groups = rows(c(paste("track:", tracks), paste("track:", tracks[-1], "minus academic")),
                  c(coef(groups), coef(contrasts)), c(SE(groups), SE(contrasts)), degf(scored)),
    correlation = transform(fisher, estimate = tanh(estimate), se = as.numeric(SE(correlation)), low = tanh(low), high = tanh(high)),
    linear = regression(score ~ liking + sex + track + born, design, c("liking", "sex", "track: general", "track: vocational", "born")),
    logistic = regression(passed ~ liking + sex + born, design, c("liking", "sex", "born"), quasibinomial()),
    plausible = rows(c("(intercept)", "liking", "sex"), coef(pooled), sqrt(diag(vcov(pooled))), pooled$df)
  )
}

# The change: everyone and those kept, stacked as two domains of one design in which a person keeps their cluster.
change <- function(name) {
  stacked <- rbind(transform(data, kept = 0), transform(data, kept = 1))
  design <- switch(name,
    plain = suppressWarnings(svydesign(~id, data = stacked)),
    clusters = svydesign(~school, strata = ~region, weights = ~weight, data = stacked, nest = TRUE),
    fay = svrepdesign(data = stacked, weights = ~weight, repweights = rbind(fay, fay), type = "Fay", rho = 0.5, mse = TRUE))
  design <- subset(design, kept == 0 | rushed == 0)
  of <- function(formula, terms, family = gaussian()) {
    fit <- do.call(svyglm, list(formula, design, family = family, control = exact))
    at <- grep("kept", names(coef(fit)))
    rows(terms, coef(fit)[at], SE(fit)[at], NA)
  }
  list(mean = of(score ~ kept, "score"),
       logistic = of(passed ~ kept * (liking + sex + born), c("(intercept)", "liking", "sex", "born"), quasibinomial()))
}

labelled <- function(tables, design, sample) {
  do.call(rbind, Map(function(table, name) cbind(design, analysis = name, sample, table), tables, names(tables)))
}
values <- do.call(rbind, c(
  lapply(names(designs), function(name) rbind(
    labelled(estimates(designs[[name]]), name, "everyone"),
    labelled(estimates(domain(designs[[name]], data$rushed == 0)), name, "kept"))),
  lapply(c("plain", "clusters", "fay"), function(name) labelled(change(name), name, "kept minus everyone"))
))
values[5:8] <- signif(values[5:8], 10)
write.csv(values, "values.csv", row.names = FALSE, na = "", quote = FALSE)
