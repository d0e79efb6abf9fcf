#pragma once

#include <cstddef>
#include <span>

namespace meshjury::statistics {

/// Levels are indexed from 0, which is the hardest to detect.
struct StaircaseAnswer {
  std::size_t level = 0;
  bool correct = false;
};

/// Returns the next level of a transformed up/down staircase (Levitt 1971): down after `correct_count_to_step_down`
/// consecutive correct answers, up after one incorrect answer. It starts at the highest level and descends after each
/// correct answer until the first reversal. The step starts at level_count / 6 and halves at each reversal, down to one
/// level.
std::size_t choose_staircase_level(std::size_t level_count, int correct_count_to_step_down,
                                   std::span<const StaircaseAnswer> answers);

}  // namespace meshjury::statistics
