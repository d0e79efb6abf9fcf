#include "analysis/statistics/adaptive/staircase.h"

#include <algorithm>

namespace meshjury::statistics {

std::size_t choose_staircase_level(std::size_t level_count, int correct_count_to_step_down,
                                   std::span<const StaircaseAnswer> answers) {
  std::size_t next = level_count - 1;
  std::size_t step = std::max<std::size_t>(1, level_count / 6);
  bool descending = true;
  bool has_reversed = false;
  int consecutive_correct_count = 0;
  for (const StaircaseAnswer& answer : answers) {
    next = answer.level;
    if (answer.correct && has_reversed && ++consecutive_correct_count < correct_count_to_step_down) continue;
    consecutive_correct_count = 0;
    if (answer.correct != descending) {
      descending = answer.correct;
      has_reversed = true;
      step = std::max<std::size_t>(1, step / 2);
    }
    next = descending ? next - std::min(next, step) : std::min(level_count - 1, next + step);
  }
  return next;
}

}  // namespace meshjury::statistics
