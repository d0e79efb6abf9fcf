#pragma once

namespace meshjury::statistics::factorial {

/// In every state but `estimated` the variance is 0.
enum class VarianceState {
  estimated,
  zero,          ///< the REML estimate is on the boundary: a singular fit
  single_level,  ///< one observer or one content
  absorbed,      ///< the fixed effects span the term, as with one stimulus in each cell
  pooled,        ///< indistinguishable from the residual or from an earlier term, whose variance includes it
};

struct VarianceComponent {
  double variance = 0;
  VarianceState state = VarianceState::estimated;

  [[nodiscard]] bool is_in_model() const { return state == VarianceState::estimated || state == VarianceState::zero; }
};

}  // namespace meshjury::statistics::factorial
