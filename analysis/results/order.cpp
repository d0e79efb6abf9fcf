#include "analysis/results/order.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>
#include <vector>

#include "core/text.h"

namespace meshjury::results {

std::vector<std::size_t> argsort_by_score(std::span<const double> scores, bool higher_is_better) {
  std::vector<std::size_t> order(scores.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t i) {
    return std::pair(std::isnan(scores[i]) ? HUGE_VAL : higher_is_better ? -scores[i] : scores[i], i);
  });
  return order;
}

std::vector<std::size_t> argsort_by_score(const std::vector<Group>& groups, bool higher_is_better) {
  return argsort_by_score(groups | std::views::transform([](const Group& group) { return group.estimate.score; }) |
                              std::ranges::to<std::vector>(),
                          higher_is_better);
}

bool is_level_less(const std::string& a, const std::string& b) {
  if (a == b) return false;
  const std::optional<double> x = parse_number(a);
  const std::optional<double> y = parse_number(b);
  if (x.has_value() != y.has_value()) return x.has_value();
  return x != y ? x < y : is_naturally_less(a, b);
}

bool LevelsLess::operator()(const std::vector<std::string>& a, const std::vector<std::string>& b) const {
  return std::ranges::lexicographical_compare(a, b, is_level_less);
}

}  // namespace meshjury::results
