#pragma once

#include <cstddef>
#include <deque>
#include <functional>

namespace meshjury::pacing {

/// The frame period of all stimuli of one content: a multiple of the refresh period that leaves headroom above the
/// highest frame cost. It never decreases: only heavy stimuli overrun, so a period that recovered would be longer in
/// their trials than in the others.
class SteadyRate {
 public:
  /// The frame period is at least this multiple of the measured frame cost.
  static constexpr double headroom = 1.5;

  explicit SteadyRate(double refresh_s) : refresh_s_(refresh_s), period_s_(refresh_s) {}

  [[nodiscard]] double get_period_s() const { return period_s_; }

  /// Increases the period to fit the cost in seconds that `measure_cost` returns for each sample index. It takes 1 to 6
  /// samples, fewer if they are slow, and discards the highest as an outlier.
  void calibrate_period(const std::function<double(std::size_t sample_index)>& measure_cost);

  /// Records the cost of a displayed frame. Increases the period if 3 of the last 5 frames exceeded it.
  void record_frame(double cost_s);

  /// Returns the mean of all recorded costs, or 0 if there are none.
  [[nodiscard]] double get_mean_cost_s() const;

 private:
  void fit_period(double cost_s);

  double refresh_s_;
  double period_s_;
  std::deque<double> recent_costs_s_;
  double total_cost_s_ = 0;
  std::size_t frame_count_ = 0;
};

}  // namespace meshjury::pacing
