#pragma once

// The comparison of Kosk et al. (2024): each measure by each combination of a study's factors.

#include <optional>
#include <string>
#include <vector>

#include "analysis/report/page/page.h"
#include "analysis/report/sections/image_figures.h"
#include "core/json_fwd.h"

namespace meshjury::report {

/// A metric, or the observers' score.
struct Measure {
  std::string name;
  std::string title;
  std::string unit;  ///< may be empty
  bool higher_is_better = false;
  bool has_map = false;
};

struct MeasuredStimulus {
  std::string id;
  std::string content;
  std::vector<std::string> levels;  ///< one for each factor; empty where it does not apply
  std::vector<double> values;       ///< one for each measure; NaN where there is none
};

struct FactorialInput {
  std::vector<std::string> factors;
  std::vector<Measure> measures;
  std::vector<MeasuredStimulus> stimuli;

  /// Conditions are compared only with those that have the same levels of these factors. A factor that is constant
  /// within each content, such as a split into training and test sets, is always treated as one of them.
  std::vector<std::string> within;
  /// The measures on the axes of the Pareto plot. If empty, the default measure that most stimuli have is used.
  std::string spatial;
  std::string perceptual;
};

struct Condition {
  std::vector<std::string> levels;
  std::string name;                  ///< from the levels that differ within its block
  std::vector<std::size_t> members;  ///< indices into FactorialInput::stimuli
  std::vector<double> means;         ///< one for each measure, over the members that have a value
  std::vector<bool> best;            ///< one for each measure; equal means are all marked
  bool on_pareto_front = false;
};

/// Conditions that are compared with each other, in natural order of their levels.
struct Block {
  std::string name;  ///< "split test"; empty if there is only one block
  std::vector<Condition> conditions;
};

struct Factorial {
  FactorialInput input;
  std::vector<std::size_t> blocking;  ///< indices of factors
  std::vector<std::size_t> competing;
  std::vector<Block> blocks;
  std::optional<std::size_t> spatial;  ///< indices of measures
  std::optional<std::size_t> perceptual;
  std::vector<std::string> notes;
};

/// Throws InputError for a factor or measure that the input names but does not have.
Factorial compare_factors(FactorialInput input);

Table make_factorial_table(const Factorial& factorial);
std::string format_as_text(const Factorial& factorial);

/// `origin` is that of the observers' scores, if there are any.
Json convert_to_json(const Factorial& factorial, Origin origin);

/// The caller must set the page's `title` and `origin`.
Page make_factorial_page(const Factorial& factorial, const ImageProvider& images);

}  // namespace meshjury::report
