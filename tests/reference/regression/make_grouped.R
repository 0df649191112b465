# Writes visits.csv, an invented table of repeated rows, and R's fits of it: Rscript make_grouped.R
suppressMessages({library(lmerTest); library(MASS); library(clubSandwich)})
set.seed(2)
people <- 36
d <- expand.grid(week = 0:5, subject = sprintf("P%02d", 1:people))
i <- as.integer(d$subject)
d$arm <- ifelse(i %% 3 == 0, "drug", "placebo")
d$site <- (i %/% 4) %% 3 + 1
d$dose <- round(rlnorm(nrow(d), 0, 0.5), 2)
d$years <- round(runif(nrow(d), 0.5, 3), 1)
eta <- with(d, 0.7 * rnorm(people)[i] + (0.1 + 0.15 * rnorm(people)[i]) * week - 0.5 * (arm == "drug"))
d$score <- round(500 + 10 * eta + rnorm(nrow(d), 0, 5), 1)
d$flat <- round(rnorm(nrow(d)), 2)
d$well <- rbinom(nrow(d), 1, plogis(eta))
d$falls <- rnbinom(nrow(d), size = 2, mu = d$years * exp(eta))
d$cells <- rnbinom(nrow(d), size = 5, mu = 400 * exp(eta))
d$seeds <- rpois(nrow(d), 8) + 1
d$grown <- rbinom(nrow(d), d$seeds, plogis(eta))
d$cost <- round(pmax(0, 20 * eta + rnorm(nrow(d), 5, 10)), 1)
d <- d[sample(nrow(d), 190), ]
write.csv(d, "visits.csv", row.names = FALSE, quote = FALSE)

exact <- glm.control(epsilon = 1e-14, maxit = 200)
tight <- lmerControl(optimizer = "bobyqa", optCtrl = list(rhoend = 1e-10))
fitters <- list(
  linear = function(f) lm(f, d),
  logistic = function(f) glm(f, binomial, d, control = exact),
  poisson = function(f) glm(f, poisson, d, control = exact),
  negative_binomial = function(f) glm.nb(f, d, control = glm.control(epsilon = 1e-11, maxit = 200)),
  mixed = function(f) lmer(f, d, control = tight)
)
described <- function(model, formula, cluster = FALSE) {
  fit <- fitters[[model]](as.formula(formula))
  table <- summary(fit)$coefficients
  found <- list(model = model, formula = formula, cluster = cluster, estimates = table[, 1],
                se = table[, 2], log_likelihood = as.numeric(logLik(fit)), aic = AIC(fit))
  if (model == "negative_binomial") found$theta <- fit$theta
  if (model == "mixed") found <- c(found, list(df = table[, 3], sigma = sigma(fit),
                                               random_effects = as.vector(VarCorr(fit)[[1]])))
  if (cluster) {
    robust <- coef_test(fit, "CR2", cluster = d$subject)
    found[c("se", "df")] <- list(robust$SE, robust$df_Satt)
  }
  found
}
fits <- list(
  described("mixed", "score ~ arm + week + (1 | subject)"),
  described("mixed", "score ~ arm * week + dose + (week | subject)"),
  described("mixed", "score ~ week + (0 + week | subject)"),
  described("mixed", "score ~ (1 + week + log(dose) | subject) + week"),
  described("mixed", "flat ~ arm + (1 | subject)"),
  described("negative_binomial", "falls ~ arm + week + offset(log(years))"),
  described("negative_binomial", "cells ~ arm * week"),
  described("poisson", "falls ~ arm + offset(log(years)) + offset(log(dose))"),
  described("logistic", "cbind(grown, seeds - grown) ~ arm + week + offset(dose)"),
  described("linear", "score ~ scale(dose) * arm + poly(week, 3) + offset(years)"),
  described("linear", "scale(score) ~ poly(dose, 2, raw = TRUE):arm"),
  described("linear", "score ~ relevel(factor(site), ref = \"3\") + relevel(factor(arm), \"placebo\")"),
  described("linear", "score ~ arm * week + dose", TRUE)
)
lines <- sapply(fits, jsonlite::toJSON, auto_unbox = TRUE, digits = I(10))
writeLines(c("[", paste0(lines, c(rep(",", length(lines) - 1), "")), "]"), "grouped_fits.json")
