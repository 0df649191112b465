# Writes clinic.csv, an invented table, and fits.json, R's fits of it: Rscript make.R
set.seed(1)
n <- 240
d <- data.frame(age = round(runif(n, 20, 80)), dose = round(rlnorm(n), 2), male = rbinom(n, 1, 0.4),
                site = sample(1:3, n, TRUE), arm = sample(c("a", "b", "c"), n, TRUE))
eta <- with(d, 0.02 * (age - 50) + 0.5 * log(dose) - 0.4 * male + 0.5 * (arm == "c"))
d$score <- round(10 + 3 * eta + rnorm(n, 0, 2), 2)
d$cured <- ifelse(runif(n) < plogis(eta), "yes", "no")
d$visits <- rpois(n, exp(0.7 + eta / 2))
d$cost <- round(pmax(0, 40 * eta + rnorm(n, 10, 30)), 1)
write.csv(d, "clinic.csv", row.names = FALSE, quote = FALSE)

exact <- glm.control(epsilon = 1e-14)
fitters <- list(
  linear = function(f) lm(f, d),
  logistic = function(f) glm(f, binomial, d, control = exact),
  probit = function(f) glm(f, binomial("probit"), d, control = exact),
  poisson = function(f) glm(f, poisson, d, control = exact)
)
cases <- list(
  c("linear", "score ~ age + I(age^2) + log(dose) + arm"),
  c("linear", "log(score) ~ age * arm + factor(site)"),
  c("linear", "score ~ arm:age + male"),
  c("linear", "score ~ arm/dose"),
  c("linear", "score ~ 0 + arm + factor(site) + sqrt(dose)"),
  c("linear", "score ~ (age + male + arm)^2 - age:male"),
  c("linear", "score ~ arm * factor(site)"),
  c("linear", "score ~ . - cured - cost + I(-age^2/(dose + 1))"),
  c("logistic", "cured == \"yes\" ~ age + log(dose) * male + arm"),
  c("probit", "cost > 0 ~ age + log(dose) + arm"),
  c("poisson", "visits ~ age + I(age^2) + log(dose) + arm * male")
)
fits <- lapply(cases, function(case) {
  fit <- fitters[[case[1]]](as.formula(case[2]))
  table <- summary(fit)$coefficients
  list(model = case[1], formula = case[2], terms = rownames(table), estimates = table[, 1],
       se = table[, 2], p = table[, 4], log_likelihood = as.numeric(logLik(fit)), aic = AIC(fit))
})
lines <- sapply(fits, jsonlite::toJSON, auto_unbox = TRUE, digits = I(10))
writeLines(c("[", paste0(lines, c(rep(",", length(lines) - 1), "")), "]"), "fits.json")
