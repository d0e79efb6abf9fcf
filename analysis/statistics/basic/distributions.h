#pragma once

// Every function returns NaN, and none throws, for an argument outside its domain. `df` need not be an integer.

namespace meshjury::statistics {

double compute_normal_cdf(double z);
double compute_normal_quantile(double probability);

double compute_t_cdf(double t, double df);
double compute_t_quantile(double probability, double df);
double compute_t_two_sided_p(double t, double df);

/// Returns t(0.975, df), the factor of a 95% interval. It is cached, so it can be called for every row of a table.
double get_t_975(double df);

/// Returns P(X > x).
double compute_chi_square_tail(double x, double df);
double compute_chi_square_quantile(double probability, double df);

/// Returns P(X > f).
double compute_f_tail(double f, double df_numerator, double df_denominator);
double compute_f_quantile(double probability, double df_numerator, double df_denominator);

/// Returns P(T > t).
double compute_noncentral_t_tail(double t, double df, double noncentrality);

/// The regularised incomplete beta function I_x(a, b), and its inverse in x.
double compute_beta_cdf(double x, double a, double b);
double compute_beta_quantile(double probability, double a, double b);

}  // namespace meshjury::statistics
