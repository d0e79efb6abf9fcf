#pragma once

#include <array>
#include <limits>
#include <optional>
#include <string_view>

namespace meshjury::experiment {

// Each is the edition that the secondary sources in docs/methods.md restate.
inline constexpr std::string_view itu_p910_1999 = "ITU-T P.910 (09/1999)";
inline constexpr std::string_view itu_p910_2023 = "ITU-T P.910 (10/2023)";
inline constexpr std::string_view itu_bt500_11 = "ITU-R BT.500-11";
inline constexpr std::string_view itu_bt500_15 = "ITU-R BT.500-15 (05/2023)";

/// For a recommendation that has a fixed voting period whose length no source confirms.
inline constexpr double unspecified_time_limit = std::numeric_limits<double>::infinity();

/// What the recommendation that a method is modelled on prescribes. These are not meshjury's defaults. A value is unset
/// if the recommendation leaves it open or no source confirms it.
struct Recommendation {
  std::string_view name;         ///< empty if no recommendation describes the method
  std::optional<double> show_s;  ///< approximate length of a showing
  std::optional<double> min_show_s;
  std::optional<double> pair_grey_s;  ///< approximate length of the grey between the two showings of a pair
  std::optional<double> max_vote_s;
  std::optional<int> run_count;         ///< how often a timed pair is played
  std::array<int, 3> grade_counts{};    ///< the permitted scales, padded with 0; all 0 for a continuous scale
  std::string_view inherent_departure;  ///< how the method itself differs, whatever its settings
  std::string_view inherent_rule;       ///< what the recommendation has instead
};

}  // namespace meshjury::experiment
