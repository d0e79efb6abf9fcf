#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace meshjury::statistics {

enum class AnalysisKind { ratings, traces, naming, choices, rankings, thresholds };

/// How one vote is derived from an observer's answer.
enum class VoteSource {
  direct,           ///< the grade or mark itself
  mark_difference,  ///< the reference's mark minus the stimulus's mark
  graded_pair       ///< the grade of one stimulus against another
};

/// How the responses of one method are analysed. The defaults describe plain ratings.
struct MethodTraits {
  AnalysisKind kind = AnalysisKind::ratings;
  std::string_view score_name = "MOS";
  std::string_view vote_name = "vote";             ///< what the score is the mean of
  std::optional<std::pair<double, double>> scale;  ///< range of the votes, if the method has a single standard scale
  VoteSource vote_source = VoteSource::direct;
  double correlation_cap = 0.7;  ///< maximum threshold of BT.500's correlation rule
};

/// The part of an experiment::Method that the analysis reads.
struct MethodDescription {
  std::string name;  ///< empty if the method is unknown
  bool higher_is_better = true;
  bool rates_every_reference = false;
  MethodTraits traits;
};

}  // namespace meshjury::statistics
