// Both logistic mappings are linear in all parameters but the step's slope and centre. The sum of squares that a step
// explains is therefore a function of two variables, which is scanned on binned data and then maximised by Newton's
// method from its peaks.

#include "analysis/statistics/validation/logistic_search.h"

#include <algorithm>
#include <vector>

#include "analysis/statistics/validation/logistic_simd.h"

namespace meshjury::statistics {
namespace {

constexpr double min_step_slope = 0.1;
constexpr double max_step_slope = 1e7;
constexpr double max_centre_distance = 12;  // outside the data, in units of 1 / slope

/// Rows with the same or nearly the same z.
struct StepPoint {
  double z = 0;
  double weight = 0;
  double y_sum = 0;
};

/// A step's weighted sums over the points: of itself, its square, and its products with z and y.
template <typename Number>
struct StepSums {
  Number linear{}, squared{}, with_z{}, with_y{};
};

/// A function of two variables with its first and second derivatives.
struct Jet {
  double value = 0, a = 0, b = 0, aa = 0, ab = 0, bb = 0;
};

inline Jet operator+(const Jet& f, const Jet& g) {
  return {f.value + g.value, f.a + g.a, f.b + g.b, f.aa + g.aa, f.ab + g.ab, f.bb + g.bb};
}
inline Jet operator*(double s, const Jet& f) { return {s * f.value, s * f.a, s * f.b, s * f.aa, s * f.ab, s * f.bb}; }
inline Jet operator-(const Jet& f, const Jet& g) { return f + -1.0 * g; }
inline Jet operator*(const Jet& f, const Jet& g) {
  return {f.value * g.value,
          f.a * g.value + f.value * g.a,
          f.b * g.value + f.value * g.b,
          f.aa * g.value + 2 * f.a * g.a + f.value * g.aa,
          f.ab * g.value + f.a * g.b + f.b * g.a + f.value * g.ab,
          f.bb * g.value + 2 * f.b * g.b + f.value * g.bb};
}
Jet operator/(const Jet& f, const Jet& g) {
  const double r = 1 / g.value;
  const Jet h = r * g;
  return f * (r * Jet{1, -h.a, -h.b, 2 * h.a * h.a - h.aa, 2 * h.a * h.b - h.ab, 2 * h.b * h.b - h.bb});
}

/// Returns cross_product^2 / residual_squares, or 0 if `residual_squares` is below the rounding error of `squared`.
Jet compute_explained_squares(const Jet& cross_product, const Jet& residual_squares, const Jet& squared) {
  return residual_squares.value > 1e-12 * squared.value ? cross_product * cross_product / residual_squares : Jet{};
}
Double4 compute_explained_squares(const Double4& cross_product, const Double4& residual_squares,
                                  const Double4& squared) {
  return residual_squares.raw > 1e-12 * squared.raw ? (cross_product * cross_product / residual_squares).raw
                                                    : Double4::Raw{};
}

/// Sorted by z, with y centred.
struct StepData {
  std::vector<StepPoint> points;
  double weight = 0, z_mean = 0, z_squares = 0, line_slope = 0;

  /// Merges the sorted points that lie within `width` of their group's first point.
  StepData(std::span<const StepPoint> sorted, double width) {
    points.reserve(sorted.size());
    double first = 0;
    for (const StepPoint& point : sorted) {
      if (points.empty() || point.z - first > width) {
        points.push_back(point);
        first = point.z;
      } else {
        StepPoint& last = points.back();
        last.weight += point.weight;
        last.y_sum += point.y_sum;
        last.z += (point.z - last.z) * point.weight / last.weight;
      }
      weight += point.weight;
      z_mean += point.weight * point.z;
    }
    z_mean /= weight;
    for (const StepPoint& point : points) {
      z_squares += point.weight * (point.z - z_mean) * (point.z - z_mean);
      line_slope += point.y_sum * (point.z - z_mean);
    }
    line_slope /= z_squares;
  }

  /// Returns the sum of squares that the step explains beyond the constant or linear term.
  template <typename Number>
  [[nodiscard]] Number compute_gain(const StepSums<Number>& sums, bool with_linear_term) const {
    Number residual_squares = sums.squared - (1 / weight) * (sums.linear * sums.linear);
    Number cross_product = sums.with_y;
    if (with_linear_term) {
      residual_squares = residual_squares - (1 / z_squares) * (sums.with_z * sums.with_z);
      cross_product = cross_product - line_slope * sums.with_z;
    }
    return compute_explained_squares(cross_product, residual_squares, sums.squared);
  }
};

/// Also stores the points in SIMD batches of four. The padding of the last batch has weight 0.
struct ExactStepData : StepData {
  struct PointBatch {
    Double4 z, weight, y_sum;
  };
  std::vector<PointBatch> batches;

  explicit ExactStepData(std::span<const StepPoint> sorted)
      : StepData(sorted, 0), batches((points.size() + Double4::count - 1) / Double4::count) {
    for (std::size_t i = 0; i < points.size(); ++i) {
      PointBatch& batch = batches[i / Double4::count];
      batch.z.raw[i % Double4::count] = points[i].z;
      batch.weight.raw[i % Double4::count] = points[i].weight;
      batch.y_sum.raw[i % Double4::count] = points[i].y_sum;
    }
  }
};

struct StepPeak {
  double slope = 0, centre = 0, gain = 0;
};

/// Returns centres about one step width apart near the data. A flat step's shape depends on where its inflection lies
/// within the data.
std::vector<double> list_scan_centres(const StepData& data, double slope) {
  std::vector<double> centres;
  centres.reserve(12 * data.points.size() + 32);
  const double width = 1 / slope;
  for (const StepPoint& point : data.points) {
    double centre = point.z - 4 * width;
    if (!centres.empty()) centre = std::max(centre, centres.back());
    while (centre < point.z + 4 * width) {
      const double outside = std::max({0.0, -centre, centre - 1});
      centre += std::min(0.7 * width, 0.07 + 0.4 * outside);
      centres.push_back(centre);
    }
  }
  return centres;
}

/// Returns the gain at each of `centres`, for each of the two mappings.
std::array<std::vector<double>, 2> compute_gains_at_centres(const StepData& data, double slope,
                                                            std::vector<double> centres) {
  const std::vector<StepPoint>& points = data.points;
  const std::size_t count = centres.size();
  centres.resize(count + Double4::count - 1, centres.back());
  std::array gains{centres, centres};
  run_vectorised([&] {
    const auto accumulate_batch = [&](StepSums<Double4>& sums, const StepPoint& point, const Double4& step) {
      const Double4 weighted = point.weight * step;
      sums.linear += weighted;
      sums.squared += weighted * step;
      sums.with_z += (point.z - data.z_mean) * weighted;
      sums.with_y += point.y_sum * step;
    };
    StepSums<Double4> saturated_sums;
    for (std::size_t first = 0, begin = 0; first < count; first += Double4::count) {
      const Double4 batch = Double4::load_lanes(&centres[first]);
      for (; begin < points.size() && slope * (batch[0] - points[begin].z) > 12; ++begin)
        accumulate_batch(saturated_sums, points[begin], 1);
      StepSums<Double4> sums = saturated_sums;
      for (std::size_t i = begin; i < points.size() && slope * (points[i].z - batch[Double4::count - 1]) < 12; ++i)
        accumulate_batch(sums, points[i],
                         1.0 / (1.0 + compute_exponential(clamp_logistic_argument(slope * (points[i].z - batch)))));
      data.compute_gain(sums, false).store_lanes(&gains[0][first]);
      data.compute_gain(sums, true).store_lanes(&gains[1][first]);
    }
  });
  for (std::vector<double>& gain : gains) gain.resize(count);
  return gains;
}

/// Adds the local maxima along the centre for one slope, to a list for each of the two mappings.
void scan_slope(const StepData& exact, double slope, std::array<std::vector<StepPeak>, 2>& peaks) {
  const StepData data(exact.points, std::min(0.4 / slope, 0.02));
  const std::vector<double> centres = list_scan_centres(data, slope);
  const std::array<std::vector<double>, 2> gains = compute_gains_at_centres(data, slope, centres);
  for (std::size_t model = 0; model < 2; ++model) {
    const std::vector<double>& gain = gains[model];
    for (std::size_t i = 0; i < gain.size(); ++i) {
      const bool is_peak = (i == 0 || gain[i] > gain[i - 1]) && (i + 1 == gain.size() || gain[i] >= gain[i + 1]);
      if (is_peak) peaks[model].push_back({slope, centres[i], gain[i]});
    }
  }
}

double get_signed_slope(const StepPeak& peak) { return peak.centre < 0.5 ? -peak.slope : peak.slope; }

/// The sums for each member of a Jet, with derivatives by t = slope (z - centre) instead of b.
struct JetSums {
  std::array<StepSums<Double4>, 6> member_sums;  ///< `squared` holds the member's product with the step
  std::array<Double4, 3> cross_products;         ///< the products of the two first derivatives

  void accumulate_batch(const Double4& centred_z, const ExactStepData::PointBatch& batch, const Double4& t,
                        const Double4& step, double offset) {
    const Double4 first = step * (1.0 - step);
    const Double4 second = first * (1.0 - 2.0 * step);
    const Double4 mixed = second * t + first;
    const std::array jet{step - offset, first * t, first, mixed * t, mixed, second};
    const Double4 weighted_step = batch.weight * jet[0];
    const Double4 weighted_z = batch.weight * centred_z;
#pragma GCC unroll 6
    for (std::size_t k = 0; k < jet.size(); ++k) {
      member_sums[k].linear += batch.weight * jet[k];
      member_sums[k].squared += weighted_step * jet[k];
      member_sums[k].with_z += weighted_z * jet[k];
      member_sums[k].with_y += batch.y_sum * jet[k];
    }
    const Double4 first_squared = batch.weight * first * first;
    cross_products[0] += first_squared * t * t;
    cross_products[1] += first_squared * t;
    cross_products[2] += first_squared;
  }
};

/// Returns the gain with its derivatives by a = ln(slope) and b = the centre's shift in units of 1 / slope.
Jet compute_gain_jet(const ExactStepData& data, const StepPeak& at, bool with_linear_term) {
  const double slope = get_signed_slope(at);
  const double offset = LogisticStep{slope, at.centre}(data.z_mean);  // spares a flat step from cancellation
  JetSums all;
  run_vectorised([&] {
    // Short loops let the processor overlap many iterations.
    std::array<Double4, 8> t, step;
    for (std::span remainder(data.batches); !remainder.empty();) {
      const std::size_t count = std::min(t.size(), remainder.size());
      for (std::size_t i = 0; i < count; ++i) t[i] = clamp_logistic_argument(slope * (remainder[i].z - at.centre));
      for (std::size_t i = 0; i < count; ++i) step[i] = compute_exponential(0.0 - t[i]);
      for (std::size_t i = 0; i < count; ++i) step[i] = 1.0 / (1.0 + step[i]);
      for (std::size_t i = 0; i < count; ++i)
        all.accumulate_batch(remainder[i].z - data.z_mean, remainder[i], t[i], step[i], offset);
      remainder = remainder.subspan(count);
    }
  });
  const auto& cross_products = all.cross_products;
  const double t_by_b = slope < 0 ? 1 : -1;
  const auto make_jet = [&](Double4 StepSums<Double4>::* field) {
    const auto sum_member = [&](std::size_t k) { return (all.member_sums[k].*field).sum_lanes(); };
    return Jet{sum_member(0), sum_member(1),          t_by_b * sum_member(2),
               sum_member(3), t_by_b * sum_member(4), sum_member(5)};
  };
  using Fields = StepSums<Double4>;
  const Jet with_step = make_jet(&Fields::squared);
  const Jet remainder{
      -with_step.value / 2,         0, 0, cross_products[0].sum_lanes(), t_by_b * cross_products[1].sum_lanes(),
      cross_products[2].sum_lanes()};
  return data.compute_gain(StepSums<Jet>{make_jet(&Fields::linear), 2 * (with_step + remainder),
                                         make_jet(&Fields::with_z), make_jet(&Fields::with_y)},
                           with_linear_term);
}

/// Avoids std::hypot, whose overflow handling costs more than the rest of a step.
double compute_norm_2d(double a, double b) { return std::sqrt(a * a + b * b); }

/// Returns Newton's ascent step, damped until the Hessian is negative definite and the step is within `trust_radius`.
std::array<double, 2> compute_ascent_step(const Jet& f, double trust_radius) {
  const double max_eigenvalue = (f.aa + f.bb) / 2 + compute_norm_2d((f.aa - f.bb) / 2, f.ab);
  const double sufficient_damping = compute_norm_2d(f.a, f.b) / trust_radius;
  for (const double fraction : {1e-6, 1e-4, 1e-3, 0.01, 0.03, 0.1, 0.3, 1.0}) {
    const double damping = std::max(0.0, max_eigenvalue) + fraction * sufficient_damping;
    const double aa = damping - f.aa;
    const double bb = damping - f.bb;
    const double determinant = aa * bb - f.ab * f.ab;
    const std::array step{(bb * f.a + f.ab * f.b) / determinant, (aa * f.b + f.ab * f.a) / determinant};
    if (compute_norm_2d(step[0], step[1]) <= 1.01 * trust_radius) return step;
  }
  return {0, 0};
}

StepPeak maximize_gain(const ExactStepData& data, StepPeak peak, bool with_linear_term, double tolerance) {
  Jet current = compute_gain_jet(data, peak, with_linear_term);
  double trust_radius = 1;
  for (int iteration = 0; iteration < 80; ++iteration) {
    if ((peak.slope <= min_step_slope && current.a < 0) || (peak.slope >= max_step_slope && current.a > 0)) {
      current.a = current.aa = current.ab = 0;
    }
    const auto [a, b] = compute_ascent_step(current, trust_radius);
    if (a * current.a + b * current.b <= tolerance) break;
    StepPeak next{std::clamp(peak.slope * std::exp(a), min_step_slope, max_step_slope), peak.centre + b / peak.slope};
    next.centre = std::clamp(next.centre, -max_centre_distance / next.slope, 1 + max_centre_distance / next.slope);
    const Jet candidate = compute_gain_jet(data, next, with_linear_term);
    if (candidate.value > current.value) {
      const bool stalled = candidate.value - current.value <= tolerance;
      peak = next;
      current = candidate;
      trust_radius = std::min(2 * trust_radius, 2.0);
      if (stalled) break;
    } else {
      trust_radius = compute_norm_2d(a, b) / 4;
    }
  }
  peak.gain = current.value;
  return peak;
}

LogisticStep select_best_step(const ExactStepData& data, std::vector<StepPeak> peaks, bool with_linear_term,
                              double total_squares) {
  std::ranges::sort(peaks, std::greater(), &StepPeak::gain);
  StepPeak best{1, 0.5, 0};
  int ascent_count = 0;
  for (auto peak = peaks.begin(); peak != peaks.end() && ascent_count < 6 && peak->gain >= 0.8 * best.gain; ++peak) {
    const bool is_near_higher_peak = std::any_of(peaks.begin(), peak, [&](const StepPeak& higher) {
      const auto [flatter, steeper] = std::minmax(higher.slope, peak->slope);
      return flatter < steeper && steeper < 2 * flatter &&
             std::abs(higher.centre - peak->centre) < std::min(1.5 / flatter, 0.2);
    });
    if (is_near_higher_peak) continue;
    ++ascent_count;
    const StepPeak local_maximum = maximize_gain(data, *peak, with_linear_term, 1e-8 * total_squares);
    if (local_maximum.gain > best.gain) best = local_maximum;
  }
  best = maximize_gain(data, best, with_linear_term, 1e-14 * total_squares);
  const bool is_tail = best.slope * std::max(-best.centre, best.centre - 1) > 0.8 * max_centre_distance;
  return {get_signed_slope(best), best.centre, is_tail || best.slope < 1.01 * min_step_slope || best.slope > 1000};
}

}  // namespace

std::array<LogisticStep, 2> fit_logistic_steps(std::span<const double> z, std::span<const double> y) {
  double y_mean = 0;
  for (const double value : y) y_mean += value / static_cast<double>(y.size());
  std::vector<StepPoint> rows(z.size());
  double total_squares = 0;
  for (std::size_t i = 0; i < z.size(); ++i) {
    rows[i] = {z[i], 1, y[i] - y_mean};
    total_squares += rows[i].y_sum * rows[i].y_sum;
  }
  std::ranges::sort(rows, {}, &StepPoint::z);
  const ExactStepData data(rows);

  // A heavy tail compresses most values into a small part of the range, where only a steep step can separate them.
  const double interquartile_range = data.points[data.points.size() * 3 / 4].z - data.points[data.points.size() / 4].z;
  const double max_scanned_slope = std::clamp(60 / interquartile_range, 1200.0, max_step_slope);
  std::array<std::vector<StepPeak>, 2> peaks;
  double slope = 0.5;
  while (slope < max_scanned_slope) {
    scan_slope(data, slope, peaks);
    slope *= 1.6;
  }
  return {select_best_step(data, peaks[0], false, total_squares),
          select_best_step(data, peaks[1], true, total_squares)};
}

}  // namespace meshjury::statistics
