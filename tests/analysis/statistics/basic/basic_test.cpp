#include <cmath>
#include <vector>

#include "analysis/statistics/basic/descriptive.h"
#include "analysis/statistics/basic/distributions.h"
#include "tests/helpers/checks.h"

using namespace meshjury::statistics;

namespace {

doctest::Approx make_scipy_approx(double value) { return doctest::Approx(value).epsilon(1e-8).scale(0); }

}  // namespace

TEST_CASE("distributions agree with SciPy") {
  CHECK(compute_normal_cdf(-6.5) == make_scipy_approx(4.01600058386e-11));
  CHECK(compute_normal_quantile(0.8) == make_scipy_approx(0.841621233573));
  CHECK(get_t_975(1) == make_scipy_approx(12.7062047364));
  CHECK(get_t_975(23) == make_scipy_approx(2.06865761042));
  CHECK(compute_t_quantile(0.1, 7.5) == make_scipy_approx(-1.40521184642));
  CHECK(compute_t_cdf(-0.3, 4) == make_scipy_approx(0.389560714139));
  CHECK(compute_t_two_sided_p(12, 30) == make_scipy_approx(5.5801854152e-13));
  CHECK(compute_chi_square_tail(55, 12) == make_scipy_approx(1.80992132086e-07));
  CHECK(compute_chi_square_quantile(0.025, 79) == make_scipy_approx(56.3089028334));
  CHECK(compute_f_tail(2.5, 3, 40) == make_scipy_approx(0.0732543520179));
  CHECK(compute_f_quantile(0.95, 86, 86) == make_scipy_approx(1.42861732095));
  CHECK(compute_noncentral_t_tail(2, 70, 2.85) == make_scipy_approx(0.801001069131));
  CHECK(compute_noncentral_t_tail(-1, 5, 0.5) == make_scipy_approx(0.917555908943));
}

TEST_CASE("distributions give NaN outside their domain") {
  CHECK(std::isnan(get_t_975(0)));
  CHECK(std::isnan(compute_t_two_sided_p(undefined, 5)));
  CHECK(std::isnan(compute_chi_square_quantile(1.5, 5)));
  CHECK(std::isnan(compute_f_tail(1, 0, 5)));
}

TEST_CASE("ranks, quantiles and correlations") {
  const std::vector<double> x = {3, 1, 4, 1, 5, 9};
  const std::vector<double> y = {2, 7, 1, 8, 2, 8};
  CHECK(compute_ranks(x) == std::vector<double>{3, 1.5, 4, 1.5, 5, 6});
  CHECK(compute_quantile(x, 0.5) == 3.5);
  CHECK(compute_pearson(x, y) == make_scipy_approx(-0.00669244504724));
  CHECK(compute_spearman(x, y) == make_scipy_approx(-0.134343322656));
  const std::vector<double> constant(6, 0.1);
  CHECK(compute_sd(constant) == 0);
  CHECK(std::isnan(compute_pearson(x, constant)));
}

TEST_CASE("Holm's adjustment preserves the order and skips NaN") {
  const std::vector<double> adjusted = adjust_p_values_holm(std::vector<double>{0.04, 0.01, undefined, 0.03});
  CHECK(adjusted[1] == make_scipy_approx(0.03));
  CHECK(adjusted[3] == make_scipy_approx(0.06));
  CHECK(adjusted[0] == make_scipy_approx(0.06));
  CHECK(std::isnan(adjusted[2]));
}

TEST_CASE("a proportion has Wilson's interval") {
  CHECK(estimate_proportion(3, 20).ci95_low == make_scipy_approx(0.0523687458962));
  CHECK(estimate_proportion(3, 20).ci95_high == make_scipy_approx(0.360418864741));
}
