#include <algorithm>
#include <cmath>
#include <functional>

#include "analysis/statistics/basic/descriptive.h"
#include "analysis/statistics/validation/kendall_tau.h"
#include "analysis/statistics/validation/krasula.h"
#include "analysis/statistics/validation/least_squares.h"
#include "analysis/statistics/validation/mapping.h"
#include "analysis/statistics/validation/pan_model.h"
#include "core/random.h"
#include "tests/helpers/checks.h"

using namespace meshjury;
using namespace meshjury::statistics;

namespace {

std::vector<double> draw_samples(std::size_t count, const std::function<double()>& draw_sample) {
  std::vector<double> values(count);
  std::ranges::generate(values, draw_sample);
  return values;
}

std::vector<double> transform_values(std::vector<double> x, const std::function<double(double)>& f) {
  std::ranges::transform(x, x.begin(), f);
  return x;
}

double compute_mapping_sse(const Mapping& mapping, const std::vector<double>& x, const std::vector<double>& y) {
  double sum = 0;
  for (std::size_t i = 0; i < x.size(); ++i) sum += std::pow(mapping(x[i]) - y[i], 2);
  return sum;
}

double compute_brute_force_auc(const std::vector<double>& positives, const std::vector<double>& negatives) {
  double sum = 0;
  for (const double p : positives) {
    for (const double n : negatives) sum += p > n ? 1 : p == n ? 0.5 : 0;
  }
  return sum / static_cast<double>(positives.size() * negatives.size());
}

}  // namespace

TEST_CASE("logistic fits recover the parameters of exact curves") {
  Random random(1);
  const std::vector<double> x = draw_samples(60, [&] { return random.draw_uniform(20, 50); });
  const auto check_parameters = [&](const Mapping& mapping, const std::vector<double>& expected) {
    for (std::size_t i = 0; i < expected.size(); ++i) {
      CHECK(mapping.get_parameters()[i] == doctest::Approx(expected[i]).epsilon(1e-4));
    }
  };
  for (const double centre : {28.0, 41.0}) {
    const auto four =
        transform_values(x, [&](double v) { return 4.5 + (1.2 - 4.5) / (1 + std::exp(-(v - centre) / 2.5)); });
    check_parameters(fit_mappings(x, four)[1], {1.2, 4.5, centre, 2.5});
    const auto five = transform_values(
        x, [&](double v) { return 3 * (0.5 - 1 / (1 + std::exp(0.6 * (v - centre)))) - 0.05 * v + 4; });
    check_parameters(fit_mappings(x, five)[2], {3, 0.6, centre, -0.05, 4});
    CHECK_FALSE(fit_mappings(x, five)[2].monotone);
  }
}

TEST_CASE("no step on a fine grid has a lower error than the logistic fits, on noisy and heavy-tailed metrics") {
  Random random(2);
  for (int run = 0; run < 12; ++run) {
    const std::vector<double> quality = draw_samples(30, [&] { return random.draw_normal(); });
    const auto x =
        transform_values(quality, [&](double q) { return run % 2 == 0 ? q + random.draw_normal() : std::exp(2 * q); });
    const auto y = transform_values(quality, [&](double q) { return std::tanh(q) + 0.3 * random.draw_normal(); });
    const std::array<Mapping, 4> fits = fit_mappings(x, y);
    const std::vector<double> z = normalize_to_unit_range(x);
    const std::vector<double> ones(z.size(), 1);
    std::array<double, 2> best{1e9, 1e9};
    for (int power = 0; power < 18; ++power) {
      for (const double centre : z) {
        const auto step =
            transform_values(z, [&](double v) { return 1 / (1 + std::exp(std::pow(1.5, power) * (centre - v))); });
        best = {std::min(best[0], solve_least_squares({ones, step}, y).sse),
                std::min(best[1], solve_least_squares({ones, z, step}, y).sse)};
      }
    }
    CHECK(compute_mapping_sse(fits[1], x, y) <= best[0] * 1.0001);
    CHECK(compute_mapping_sse(fits[2], x, y) <= best[1] * 1.0001);
  }
}

TEST_CASE("the cubic is monotone, and no other monotone cubic near it fits better") {
  Random random(3);
  for (int run = 0; run < 40; ++run) {
    const std::vector<double> x = draw_samples(25, [&] { return random.draw_uniform(); });
    const double phase = random.draw_uniform(0, 6);
    const auto y =
        transform_values(x, [&](double v) { return v + 0.4 * std::sin(6 * v + phase) + 0.1 * random.draw_normal(); });
    const auto is_monotone = [](const Mapping& mapping) {
      const std::array<double, 4>& p = mapping.polynomial;
      std::vector<double> slopes(401);
      for (int i = 0; i <= 400; ++i) slopes[i] = p[1] + 2 * p[2] * i / 400 + 3 * p[3] * i * i / 160'000;
      return std::ranges::min(slopes) > -1e-9 || std::ranges::max(slopes) < 1e-9;
    };
    const Mapping cubic = fit_cubic_mapping(x, y);
    CHECK(is_monotone(cubic));
    for (int attempt = 0; attempt < 100; ++attempt) {
      Mapping other = cubic;
      for (double& coefficient : other.polynomial) coefficient += 0.01 * random.draw_normal();
      if (compute_mapping_sse(other, x, y) < 0.9999 * compute_mapping_sse(cubic, x, y)) CHECK_FALSE(is_monotone(other));
    }
  }
}

TEST_CASE("a metric with two values is fitted by the two means") {
  const std::vector<double> x{3, 3, 3, 7, 7, 7};
  for (const Mapping& mapping : fit_mappings(x, std::vector<double>{1, 2, 3, 4, 5, 9})) {
    CHECK(mapping(3) == doctest::Approx(2));
    CHECK(mapping(7) == doctest::Approx(6));
  }
}

TEST_CASE("Kendall's tau-b and Krasula's areas equal their definitions on data full of ties") {
  Random random(4);
  const std::vector<double> y = draw_samples(30, [&] { return static_cast<double>(random.draw_index(8)); });
  const auto x = transform_values(y, [&](double v) { return std::round(-v / 2 + random.draw_normal()); });
  double concordance = 0;
  std::array<double, 2> untied{};
  std::vector<double> different;
  std::vector<double> similar;
  std::vector<double> signed_differences;
  for (std::size_t i = 0; i < x.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      const double product = (x[i] - x[j]) * (y[i] - y[j]);
      concordance += product > 0 ? 1 : product < 0 ? -1 : 0;
      untied = {untied[0] + (x[i] != x[j] ? 1 : 0), untied[1] + (y[i] != y[j] ? 1 : 0)};
      const bool differ = std::abs(y[i] - y[j]) > 1.96 * std::sqrt(0.5);
      (differ ? different : similar).push_back(std::abs(x[i] - x[j]));
      if (differ) signed_differences.push_back(y[i] > y[j] ? x[j] - x[i] : x[i] - x[j]);
    }
  }
  CHECK(compute_kendall_tau_b(x, y) == doctest::Approx(concordance / std::sqrt(untied[0] * untied[1])));
  const KrasulaMetric metric = compute_krasula_analysis(y, std::vector<double>(30, 0.5), std::vector<std::size_t>(30),
                                                        std::vector<std::vector<double>>{x})
                                   .metrics[0];
  CHECK(metric.orientation == -1);
  CHECK(metric.auc_different_similar == doctest::Approx(compute_brute_force_auc(different, similar)));
  CHECK(metric.auc_better_worse == doctest::Approx(compute_brute_force_auc(
                                       signed_differences, transform_values(signed_differences, std::negate()))));
  CHECK(metric.threshold_95 == doctest::Approx(compute_quantile(similar, 0.95)));
}

TEST_CASE("Pan's model is recovered from scores generated by its formula") {
  std::vector<double> geometry;
  std::vector<double> texture;
  std::vector<double> scores;
  for (const double g : {0.0, 0.2, 0.4, 0.6, 0.8, 1.0}) {
    for (const double t : {0.0, 0.5, 1.0}) {
      geometry.push_back(g);
      texture.push_back(t);
      scores.push_back(1 / (1 / (1.3 + 3.4 * t) + (1 / 1.3 - 1 / (1.3 + 3.4 * t)) * std::pow(1 - g, 2.7)));
    }
  }
  const PanModel model = fit_pan_model(geometry, texture, scores);
  CHECK(model.min_quality == doctest::Approx(1.3).epsilon(1e-4));
  CHECK(model.max_quality == doctest::Approx(4.7).epsilon(1e-4));
  CHECK(model.exponent == doctest::Approx(2.7).epsilon(1e-4));
}
