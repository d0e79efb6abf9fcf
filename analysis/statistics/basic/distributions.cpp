#include "analysis/statistics/basic/distributions.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include <boost/math/special_functions/beta.hpp>
#include <boost/math/special_functions/erf.hpp>
#include <boost/math/special_functions/gamma.hpp>

#include "analysis/statistics/basic/descriptive.h"

// Built on Boost's special functions, since its distribution classes take three times as long to compile.

namespace meshjury::statistics {
namespace {

namespace policies = boost::math::policies;
using NoThrowPolicy =
    policies::policy<policies::promote_double<false>, policies::domain_error<policies::ignore_error>,
                     policies::pole_error<policies::ignore_error>, policies::overflow_error<policies::ignore_error>,
                     policies::rounding_error<policies::ignore_error>,
                     policies::evaluation_error<policies::ignore_error>>;

bool is_probability(double p) { return p >= 0 && p <= 1; }
bool is_shape_parameter(double a) { return a > 0 && std::isfinite(a); }

}  // namespace

double compute_normal_cdf(double z) { return std::erfc(-z / std::numbers::sqrt2) / 2; }

double compute_normal_quantile(double probability) {
  if (!is_probability(probability)) return undefined;
  return -std::numbers::sqrt2 * boost::math::erfc_inv(2 * probability, NoThrowPolicy());
}

double compute_beta_cdf(double x, double a, double b) {
  return is_probability(x) && is_shape_parameter(a) && is_shape_parameter(b)
             ? boost::math::ibeta(a, b, x, NoThrowPolicy())
             : undefined;
}

double compute_beta_quantile(double probability, double a, double b) {
  if (!is_probability(probability) || !is_shape_parameter(a) || !is_shape_parameter(b)) return undefined;
  return boost::math::ibeta_inv(a, b, probability, NoThrowPolicy());
}

double compute_t_two_sided_p(double t, double df) {
  const double square = t * t;
  if (square < 1) return 1 - compute_beta_cdf(square / (df + square), 0.5, df / 2);
  return compute_beta_cdf(df / (df + square), df / 2, 0.5);
}

double compute_t_cdf(double t, double df) {
  const double tail = compute_t_two_sided_p(t, df) / 2;
  return t > 0 ? 1 - tail : tail;
}

double compute_t_quantile(double probability, double df) {
  if (!is_probability(probability) || !is_shape_parameter(df)) return undefined;
  double complement = 0;
  const double x =
      boost::math::ibeta_inv(df / 2, 0.5, 2 * std::min(probability, 1 - probability), &complement, NoThrowPolicy());
  return std::copysign(std::sqrt(df * complement / x), probability - 0.5);
}

double get_t_975(double df) {
  thread_local std::array<double, 2048> cache{};
  if (!(df >= 1 && df < cache.size() && df == std::floor(df))) return compute_t_quantile(0.975, df);
  double& value = cache[static_cast<std::size_t>(df)];
  if (value == 0) value = compute_t_quantile(0.975, df);
  return value;
}

double compute_chi_square_tail(double x, double df) {
  if (!is_shape_parameter(df) || !(x >= 0)) return undefined;
  return std::isinf(x) ? 0 : boost::math::gamma_q(df / 2, x / 2, NoThrowPolicy());
}

double compute_chi_square_quantile(double probability, double df) {
  if (!is_probability(probability) || !is_shape_parameter(df)) return undefined;
  return 2 * boost::math::gamma_p_inv(df / 2, probability, NoThrowPolicy());
}

double compute_f_tail(double f, double df_numerator, double df_denominator) {
  return compute_beta_cdf(df_denominator / (df_denominator + df_numerator * f), df_denominator / 2, df_numerator / 2);
}

double compute_f_quantile(double probability, double df_numerator, double df_denominator) {
  const double x = compute_beta_quantile(probability, df_numerator / 2, df_denominator / 2);
  return df_denominator * x / (df_numerator * (1 - x));
}

// Lenth's series (AS 243), summed over the terms that matter around the peak of its Poisson weights.
double compute_noncentral_t_tail(double t, double df, double noncentrality) {
  if (!is_shape_parameter(df) || !std::isfinite(t) || !(std::abs(noncentrality) < 1000)) return undefined;
  if (t < 0) return 1 - compute_noncentral_t_tail(-t, df, -noncentrality);
  if (noncentrality == 0) return 1 - compute_t_cdf(t, df);
  const double x = t * t / (t * t + df);
  const double peak = noncentrality * noncentrality / 2;
  const double summation_radius = 9 * std::sqrt(peak) + 20;
  double sum = 0;
  for (int j = std::max(0, static_cast<int>(peak - summation_radius)); j < peak + summation_radius; ++j) {
    const double log_weight = j * std::log(peak) - peak;
    sum += std::exp(log_weight - boost::math::lgamma(j + 1.0, NoThrowPolicy())) * compute_beta_cdf(x, j + 0.5, df / 2);
    sum += noncentrality / std::numbers::sqrt2 * std::exp(log_weight - boost::math::lgamma(j + 1.5, NoThrowPolicy())) *
           compute_beta_cdf(x, j + 1.0, df / 2);
  }
  return std::clamp(compute_normal_cdf(noncentrality) - sum / 2, 0.0, 1.0);
}

}  // namespace meshjury::statistics
