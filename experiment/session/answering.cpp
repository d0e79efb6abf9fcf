#include "experiment/session/answering.h"

#include <algorithm>
#include <cmath>

#include "core/text.h"

namespace meshjury::experiment {

Answer make_blank_answer(const Question& question) {
  Answer answer;
  if (question.kind == ResponseKind::name) return answer;
  const bool per_item = question.kind == ResponseKind::marks || question.kind == ResponseKind::order;
  answer.values.resize(per_item ? question.items.size() : 1);
  if (question.kind != ResponseKind::order) return answer;
  for (std::size_t i = 0; i < answer.values.size(); ++i) answer.values[i] = static_cast<double>(i + 1);
  return answer;
}

bool is_answer_complete(const Question& question, const Answer& answer) {
  if (question.kind == ResponseKind::name) return !trim_whitespace(answer.name).empty();
  return std::ranges::all_of(answer.values, [](const auto& value) { return value.has_value(); });
}

void set_answer_value(const Question& question, const Scale& scale, const input::SetValue& input, Answer& answer) {
  if (question.kind == ResponseKind::order || input.item >= answer.values.size() || !std::isfinite(input.value)) return;
  const bool is_choice = question.kind == ResponseKind::choice;
  const double low = is_choice ? 0 : scale.low;
  const double high = is_choice ? static_cast<double>(question.items.size() - 1) : scale.high;
  const double value = std::round(input.value) + 0.0;  // never -0
  if ((is_choice || !scale.continuous) && (value < low || value > high)) return;
  answer.values[input.item] = std::clamp(value, low, high);
}

std::vector<std::size_t> get_items_by_rank(const Answer& answer) {
  std::vector<std::size_t> items(answer.values.size());
  for (std::size_t item = 0; item < items.size(); ++item)
    items[static_cast<std::size_t>(*answer.values[item]) - 1] = item;
  return items;
}

void move_item(const input::Move& move, Answer& answer) {
  std::vector<std::size_t> items = get_items_by_rank(answer);
  if (move.from >= items.size() || move.to >= items.size()) return;
  const std::size_t moved = items[move.from];
  items.erase(items.begin() + static_cast<std::ptrdiff_t>(move.from));
  items.insert(items.begin() + static_cast<std::ptrdiff_t>(move.to), moved);
  for (std::size_t rank = 0; rank < items.size(); ++rank) answer.values[items[rank]] = static_cast<double>(rank + 1);
}

}  // namespace meshjury::experiment
