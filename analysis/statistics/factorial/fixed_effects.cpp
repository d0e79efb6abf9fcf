#include "analysis/statistics/factorial/fixed_effects.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <optional>
#include <utility>

namespace meshjury::statistics::factorial {
namespace {

/// The columns of some terms, which may be linearly dependent.
struct CandidateColumns {
  std::vector<Term> terms;
  std::vector<IndicatorColumn> columns;
  std::vector<std::vector<std::uint32_t>> cell_columns;
  std::vector<std::size_t> independent_columns;
};

/// Returns the terms of `order` factors in lexicographic order.
std::vector<Term> list_terms(const std::vector<std::size_t>& factors, std::size_t order) {
  std::vector<Term> terms;
  std::vector<char> is_selected(factors.size());
  std::fill_n(is_selected.begin(), order, 1);
  do {
    Term& term = terms.emplace_back();
    for (std::size_t i = 0; i < factors.size(); ++i)
      if (is_selected[i] != 0) term.push_back(factors[i]);
  } while (std::ranges::prev_permutation(is_selected).found);
  return terms;
}

bool has_nested_pair(const CellTable& table, const Term& term) {
  for (const std::size_t child : term)
    for (const std::size_t parent : term)
      if (table.is_nested(child, parent)) return true;
  return false;
}

/// Returns whether every factor of `inner` is in `outer` or has a factor of `outer` nested in it.
bool contains_term(const CellTable& table, const Term& outer, const Term& inner) {
  return std::ranges::all_of(inner, [&](std::size_t factor) {
    return std::ranges::any_of(outer,
                               [&](std::size_t other) { return other == factor || table.is_nested(other, factor); });
  });
}

void append_term_columns(CandidateColumns& candidates, const CellTable& table, const Term& term) {
  std::map<std::vector<std::uint32_t>, std::vector<std::size_t>> column_cells;
  std::vector<std::uint32_t> levels(term.size());
  for (std::size_t cell = 0; cell < table.cells.size(); ++cell) {
    for (std::size_t i = 0; i < term.size(); ++i) levels[i] = table.cells[cell][term[i]];
    if (!std::ranges::contains(levels, 0U)) column_cells[levels].push_back(cell);
  }
  for (const auto& [column_levels, cells] : column_cells) {
    for (const std::size_t cell : cells)
      candidates.cell_columns[cell].push_back(static_cast<std::uint32_t>(candidates.columns.size()));
    candidates.columns.push_back({term, column_levels});
  }
  if (!term.empty()) candidates.terms.push_back(term);
}

/// Returns the columns' Gram matrix over the cells that have a level of every factor in `required_factors`.
DenseMatrix compute_gram_matrix(const CandidateColumns& candidates, const CellTable& table,
                                const Term& required_factors) {
  DenseMatrix gram(candidates.columns.size(), candidates.columns.size());
  for (std::size_t cell = 0; cell < table.cells.size(); ++cell) {
    if (!std::ranges::all_of(required_factors, [&](std::size_t factor) { return table.has_level(cell, factor); }))
      continue;
    for (const std::uint32_t row : candidates.cell_columns[cell])
      for (const std::uint32_t column : candidates.cell_columns[cell]) ++gram[row, column];
  }
  return gram;
}

/// Runs Gauss-Jordan elimination on `pivots`, updating only `rows`, and returns the pivots that were independent.
std::vector<std::size_t> eliminate_pivots(DenseMatrix& gram, const std::vector<std::size_t>& pivots,
                                          const std::vector<std::size_t>& rows) {
  constexpr double min_pivot = 1e-7;  // the entries are cell counts
  std::vector<std::size_t> independent;
  std::vector<std::size_t> nonzero_columns;
  for (const std::size_t pivot : pivots) {
    const double diagonal = gram[pivot, pivot];
    if (diagonal < min_pivot) continue;
    independent.push_back(pivot);
    nonzero_columns.clear();
    for (std::size_t column = 0; column < gram.column_count; ++column) {
      gram[pivot, column] /= diagonal;
      if (gram[pivot, column] != 0) nonzero_columns.push_back(column);
    }
    for (const std::size_t row : rows) {
      const double multiplier = gram[row, pivot];
      if (row == pivot || multiplier == 0) continue;
      for (const std::size_t column : nonzero_columns) gram[row, column] -= multiplier * gram[pivot, column];
    }
  }
  return independent;
}

/// Adds the terms of `order`, or returns why they do not fit.
std::optional<TermOmission> append_order(CandidateColumns& candidates, const CellTable& table, std::size_t order) {
  const std::size_t column_limit = std::min(order == 1 ? max_main_effect_column_count : max_interaction_column_count,
                                            max_design_matrix_size / table.get_stimulus_count());
  CandidateColumns extended = candidates;
  for (const Term& term : list_terms(table.modeled_factors, order)) {
    if (!has_nested_pair(table, term)) append_term_columns(extended, table, term);
    if (extended.columns.size() > 2 * column_limit) return TermOmission::too_many_columns;
  }
  std::vector<std::size_t> all_columns(extended.columns.size());
  std::ranges::iota(all_columns, 0U);
  DenseMatrix gram = compute_gram_matrix(extended, table, {});
  extended.independent_columns = eliminate_pivots(gram, all_columns, all_columns);
  const std::size_t rank = extended.independent_columns.size();
  if (order == 1 || rank > candidates.independent_columns.size()) {
    if (rank > column_limit) return TermOmission::too_many_columns;
    const std::size_t unit_count = table.content_count > 1 ? table.get_stimulus_count() : table.scores.size();
    if (order > 1 && 4 * rank > 3 * unit_count) return TermOmission::too_few_stimuli;
  }
  candidates = std::move(extended);
  return std::nullopt;
}

DenseMatrix build_contrasts(const CandidateColumns& candidates, const CellTable& table, const Term& term) {
  std::vector<std::size_t> term_columns;
  std::vector<std::size_t> nuisance_columns;
  for (std::size_t column = 0; column < candidates.columns.size(); ++column) {
    const Term& other = candidates.columns[column].term;
    if (other == term) term_columns.push_back(column);
    if (!contains_term(table, other, term)) nuisance_columns.push_back(column);
  }
  std::vector<std::size_t> rows = nuisance_columns;
  rows.insert(rows.end(), term_columns.begin(), term_columns.end());
  DenseMatrix gram = compute_gram_matrix(candidates, table, term);
  eliminate_pivots(gram, nuisance_columns, rows);
  const std::vector<std::size_t> pivots = eliminate_pivots(gram, term_columns, term_columns);
  DenseMatrix contrasts(pivots.size(), candidates.independent_columns.size());
  for (std::size_t row = 0; row < contrasts.row_count; ++row)
    for (std::size_t column = 0; column < contrasts.column_count; ++column)
      contrasts[row, column] = gram[pivots[row], candidates.independent_columns[column]];
  return contrasts;
}

bool is_grid_estimable(const CellTable& table, const FixedEffects& fixed) {
  for (const std::size_t factor : table.modeled_factors)
    if (table.factors[factor].has_absent_level) return false;
  double full_rank = 1;
  for (const Term& term : fixed.terms) {
    double df = 1;
    for (const std::size_t factor : term) df *= static_cast<double>(table.factors[factor].levels.size() - 1);
    full_rank += df;
  }
  return full_rank == static_cast<double>(fixed.columns.size());
}

}  // namespace

std::expected<FixedEffects, ModelFailure> build_fixed_effects(const CellTable& table) {
  if (table.modeled_factors.empty()) return std::unexpected(ModelFailure::no_varying_factor);
  if (table.modeled_factors.size() > max_factor_count) return std::unexpected(ModelFailure::too_many_factors);
  CandidateColumns candidates;
  candidates.cell_columns.resize(table.cells.size());
  append_term_columns(candidates, table, {});
  if (append_order(candidates, table, 1)) return std::unexpected(ModelFailure::too_many_levels);

  FixedEffects fixed;
  std::optional<TermOmission> omission;
  for (std::size_t order = 2; order <= table.modeled_factors.size(); ++order) {
    if (!omission) omission = append_order(candidates, table, order);
    for (const Term& term : list_terms(table.modeled_factors, order)) {
      if (has_nested_pair(table, term))
        fixed.omitted_terms.push_back({term, TermOmission::nested});
      else if (omission)
        fixed.omitted_terms.push_back({term, *omission});
    }
  }
  fixed.terms = candidates.terms;
  fixed.interaction_order = fixed.terms.back().size();
  std::vector<std::optional<std::uint32_t>> column_indices(candidates.columns.size());
  for (const std::size_t column : candidates.independent_columns) {
    column_indices[column] = static_cast<std::uint32_t>(fixed.columns.size());
    fixed.columns.push_back(candidates.columns[column]);
  }
  fixed.cell_columns.resize(table.cells.size());
  for (std::size_t cell = 0; cell < table.cells.size(); ++cell)
    for (const std::uint32_t column : candidates.cell_columns[cell])
      if (column_indices[column]) fixed.cell_columns[cell].push_back(*column_indices[column]);
  fixed.is_grid_estimable = is_grid_estimable(table, fixed);
  for (const Term& term : fixed.terms) {
    DenseMatrix contrasts = build_contrasts(candidates, table, term);
    if (contrasts.row_count == 0)
      fixed.omitted_terms.push_back({term, TermOmission::confounded});
    else
      fixed.hypotheses.push_back({term, std::move(contrasts)});
  }
  return fixed;
}

}  // namespace meshjury::statistics::factorial
