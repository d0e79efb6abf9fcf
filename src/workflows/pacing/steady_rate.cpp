#include "src/workflows/pacing/steady_rate.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace meshjury::pacing {

void SteadyRate::fit_period(double cost_s) {
  period_s_ = std::max(period_s_, std::ceil(headroom * cost_s / refresh_s_) * refresh_s_);
}

void SteadyRate::calibrate_period(const std::function<double(std::size_t)>& measure_cost) {
  constexpr std::size_t min_sample_count = 3;
  constexpr std::size_t max_sample_count = 6;
  constexpr double verifying_budget_s = 0.05;  // while all samples fit the period
  constexpr double measuring_budget_s = 1;
  // Once the period is known, it tolerates this multiple of the cost, so that noise does not increase it.
  constexpr double min_headroom = 1.2;
  std::vector<double> costs_s;
  double total_s = 0;
  bool exceeds_period = false;
  while (costs_s.size() < max_sample_count &&
         (exceeds_period ? total_s < measuring_budget_s || costs_s.size() < min_sample_count
                         : total_s < verifying_budget_s)) {
    const double cost_s = measure_cost(costs_s.size());
    costs_s.push_back(cost_s);
    total_s += cost_s;
    exceeds_period = exceeds_period || min_headroom * cost_s > period_s_;
  }
  if (!exceeds_period) return;
  std::ranges::sort(costs_s, std::greater());
  if (min_headroom * costs_s[1] > period_s_) fit_period(costs_s[1]);
}

void SteadyRate::record_frame(double cost_s) {
  constexpr std::size_t window_size = 5;
  constexpr std::size_t overrun_limit = 3;
  total_cost_s_ += cost_s;
  ++frame_count_;
  recent_costs_s_.push_back(cost_s);
  if (recent_costs_s_.size() > window_size) recent_costs_s_.pop_front();
  if (recent_costs_s_.size() < overrun_limit) return;
  std::vector<double> costs_s(recent_costs_s_.begin(), recent_costs_s_.end());
  std::ranges::sort(costs_s, std::greater());
  if (costs_s[overrun_limit - 1] > period_s_) fit_period(costs_s[overrun_limit - 1]);
}

double SteadyRate::get_mean_cost_s() const {
  return frame_count_ > 0 ? total_cost_s_ / static_cast<double>(frame_count_) : 0;
}

}  // namespace meshjury::pacing
