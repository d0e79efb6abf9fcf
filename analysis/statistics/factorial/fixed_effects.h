#pragma once

#include <cstddef>
#include <cstdint>
#include <expected>
#include <vector>

#include "analysis/statistics/factorial/cell_table.h"
#include "analysis/statistics/factorial/dense_matrix.h"
#include "analysis/statistics/factorial/design.h"

namespace meshjury::statistics::factorial {

enum class TermOmission {
  nested,            ///< an interaction of a factor with one in which it is nested
  confounded,        ///< the cells with votes do not separate it from other terms
  too_few_stimuli,   ///< its order would leave too few degrees of freedom; pooled with the random variation
  too_many_columns,  ///< its order would exceed a size limit; pooled with the random variation
};

struct OmittedTerm {
  Term term;
  TermOmission reason = TermOmission::confounded;
};

/// The indicator of the cells in which the factors of `term` have `levels`. The intercept's term is empty.
struct IndicatorColumn {
  Term term;
  std::vector<std::uint32_t> levels;
};

/// States that `contrasts` times the coefficients is zero. The rows are independent and estimable.
struct Hypothesis {
  Term term;
  DenseMatrix contrasts;
};

/// A design matrix of full column rank in treatment coding, with one row for each cell.
struct FixedEffects {
  std::vector<Term> terms;
  std::size_t interaction_order = 1;
  std::vector<IndicatorColumn> columns;
  std::vector<std::vector<std::uint32_t>> cell_columns;  ///< for each cell, the columns that are 1
  bool is_grid_estimable = false;                        ///< every combination of levels has an estimable mean
  std::vector<Hypothesis> hypotheses;
  std::vector<OmittedTerm> omitted_terms;
};

/// Includes all interactions up to the highest order at which the rank is at most three quarters of the number of
/// stimuli (of votes, with one content) and the size limits hold.
///
/// A term's hypothesis is that it explains nothing of the unweighted cell means beyond the terms that do not contain
/// it. Without empty cells that is the type III hypothesis.
std::expected<FixedEffects, ModelFailure> build_fixed_effects(const CellTable& table);

}  // namespace meshjury::statistics::factorial
