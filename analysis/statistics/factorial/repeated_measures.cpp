#include "analysis/statistics/factorial/repeated_measures.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <utility>

#include "analysis/statistics/factorial/dense_matrix.h"

namespace meshjury::statistics::factorial {
namespace {

/// Returns the number of stimuli in a cell if all cells have the same multiset of contents.
std::optional<std::size_t> count_balanced_cell_stimuli(const CellTable& table) {
  std::vector<std::vector<std::uint32_t>> contents(table.cells.size());
  for (std::size_t stimulus = 0; stimulus < table.get_stimulus_count(); ++stimulus)
    contents[table.stimulus_cells[stimulus]].push_back(table.stimulus_contents[stimulus]);
  for (std::vector<std::uint32_t>& cell_contents : contents) {
    std::ranges::sort(cell_contents);
    if (cell_contents != contents.front()) return std::nullopt;
  }
  return contents.front().size();
}

/// Returns [cell, observer] means, or nullopt if an observer lacks a stimulus.
std::optional<DenseMatrix> compute_cell_means(const CellTable& table, std::size_t cell_stimulus_count) {
  if (table.scores.size() < table.observer_count * table.get_stimulus_count()) return std::nullopt;
  DenseMatrix means(table.cells.size(), table.observer_count);
  std::vector<std::size_t> counts(table.observer_count);
  for (std::size_t stimulus = 0; stimulus < table.get_stimulus_count(); ++stimulus) {
    const std::size_t begin = table.vote_offsets[stimulus];
    const std::size_t end = table.vote_offsets[stimulus + 1];
    std::ranges::fill(counts, 0);
    for (std::size_t vote = begin; vote < end; ++vote) ++counts[table.vote_observers[vote]];
    if (std::ranges::contains(counts, 0U)) return std::nullopt;
    for (std::size_t vote = begin; vote < end; ++vote) {
      const std::uint32_t observer = table.vote_observers[vote];
      means[table.stimulus_cells[stimulus], observer] +=
          table.scores[vote] / static_cast<double>(counts[observer] * cell_stimulus_count);
    }
  }
  return means;
}

/// Applies the orthonormal Helmert transform along each factor, in place. The cells are in lexicographic order. Level 0
/// becomes the normalized sum, and level k the contrast of level k with the levels below it.
void apply_helmert_transforms(DenseMatrix& means, const CellTable& table) {
  std::vector<double>& values = means.values;
  std::size_t stride = values.size();
  for (const std::size_t factor : table.modeled_factors) {
    const std::size_t level_count = table.factors[factor].levels.size();
    stride /= level_count;
    for (std::size_t block = 0; block < values.size(); block += stride * level_count) {
      for (std::size_t first = block; first < block + stride; ++first) {
        double sum = values[first];
        for (std::size_t level = 1; level < level_count; ++level) {
          const auto k = static_cast<double>(level);
          double& value = values[first + level * stride];
          sum += std::exchange(value, (k * value - sum) / std::sqrt(k * (k + 1)));
        }
        values[first] = sum / std::sqrt(static_cast<double>(level_count));
      }
    }
  }
}

AnovaEffect test_anova_term(const Term& term, const DenseMatrix& transformed, const std::vector<std::size_t>& rows,
                            double min_error_sum) {
  DenseMatrix deviations(rows.size(), transformed.column_count);
  const auto observer_count = static_cast<double>(transformed.column_count);
  double effect_sum = 0;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const double row_mean = compute_mean(transformed.get_row(rows[i]));
    effect_sum += observer_count * row_mean * row_mean;
    for (std::size_t observer = 0; observer < deviations.column_count; ++observer)
      deviations[i, observer] = transformed[rows[i], observer] - row_mean;
  }
  const double error_sum = compute_dot_product(deviations.values, deviations.values);
  if (error_sum <= min_error_sum) return {term};
  // D D' and D' D have the same Frobenius norm, so the smaller one is formed.
  if (deviations.row_count < deviations.column_count) deviations = transpose_matrix(deviations);
  const DenseMatrix gram = compute_cross_product(deviations, deviations);
  const double df1 = error_sum * error_sum / compute_dot_product(gram.values, gram.values);
  return {term, make_f_test(effect_sum * (observer_count - 1) / error_sum, df1, df1 * (observer_count - 1)),
          df1 / static_cast<double>(rows.size())};
}

}  // namespace

std::expected<std::vector<AnovaEffect>, AnovaFailure> run_repeated_measures_anova(const CellTable& table) {
  if (table.modeled_factors.empty()) return std::unexpected(AnovaFailure::no_varying_factor);
  if (table.modeled_factors.size() > max_factor_count) return std::unexpected(AnovaFailure::too_many_factors);
  if (table.observer_count < 2) return std::unexpected(AnovaFailure::single_observer);
  const auto has_absent_level = [&](std::size_t factor) { return table.factors[factor].has_absent_level; };
  if (table.count_empty_cells() > 0 || std::ranges::any_of(table.modeled_factors, has_absent_level))
    return std::unexpected(AnovaFailure::empty_cells);
  const std::optional<std::size_t> cell_stimulus_count = count_balanced_cell_stimuli(table);
  if (!cell_stimulus_count) return std::unexpected(AnovaFailure::unbalanced_contents);
  std::optional<DenseMatrix> means = compute_cell_means(table, *cell_stimulus_count);
  if (!means) return std::unexpected(AnovaFailure::missing_votes);

  const double min_error_sum = 1e-24 * compute_dot_product(means->values, means->values);
  apply_helmert_transforms(*means, table);
  std::map<std::pair<std::size_t, Term>, std::vector<std::size_t>> term_rows;  // by order, then lexicographically
  for (std::size_t cell = 1; cell < table.cells.size(); ++cell) {
    Term term = table.modeled_factors;
    std::erase_if(term, [&](std::size_t factor) { return table.cells[cell][factor] == 0; });
    term_rows[{term.size(), term}].push_back(cell);
  }
  std::vector<AnovaEffect> effects;
  effects.reserve(term_rows.size());
  for (const auto& [key, rows] : term_rows) effects.push_back(test_anova_term(key.second, *means, rows, min_error_sum));
  return effects;
}

}  // namespace meshjury::statistics::factorial
