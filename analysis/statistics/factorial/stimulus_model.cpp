#include "analysis/statistics/factorial/stimulus_model.h"

namespace meshjury::statistics::factorial {

StimulusModel::StimulusModel(const CellTable& table, const FixedEffects& fixed, double content_ratio,
                             double stimulus_ratio)
    : table_(&table), fixed_(&fixed), weights_(table.get_stimulus_count()), content_weights_(table.content_count) {
  for (std::size_t stimulus = 0; stimulus < weights_.size(); ++stimulus) {
    weights_[stimulus] = 1 / (1 / static_cast<double>(table.get_vote_count(stimulus)) + stimulus_ratio);
    content_weights_[table.stimulus_contents[stimulus]] += weights_[stimulus];
  }
  for (const double weight : content_weights_) content_gains_.push_back(content_ratio / (1 + content_ratio * weight));
  content_design_ = sum_design_by_content(weights_);
  DenseMatrix scaled = content_design_;
  for (std::size_t content = 0; content < scaled.row_count; ++content)
    for (std::size_t column = 0; column < scaled.column_count; ++column)
      scaled[content, column] *= content_gains_[content];
  const DenseMatrix correction = compute_cross_product(scaled, content_design_);
  DenseMatrix information = compute_weighted_gram(weights_);
  for (std::size_t i = 0; i < information.values.size(); ++i) information.values[i] -= correction.values[i];
  covariance_ = invert_positive_definite(information).value_or(DenseMatrix());
}

DenseMatrix StimulusModel::sum_design_by_content(const std::vector<double>& weights) const {
  DenseMatrix sums(table_->content_count, fixed_->columns.size());
  for (std::size_t stimulus = 0; stimulus < weights.size(); ++stimulus)
    for (const std::uint32_t column : fixed_->cell_columns[table_->stimulus_cells[stimulus]])
      sums[table_->stimulus_contents[stimulus], column] += weights[stimulus];
  return sums;
}

DenseMatrix StimulusModel::compute_weighted_gram(const std::vector<double>& weights) const {
  std::vector<double> cell_weights(table_->cells.size());
  for (std::size_t stimulus = 0; stimulus < weights.size(); ++stimulus)
    cell_weights[table_->stimulus_cells[stimulus]] += weights[stimulus];
  DenseMatrix gram(fixed_->columns.size(), fixed_->columns.size());
  for (std::size_t cell = 0; cell < cell_weights.size(); ++cell)
    for (const std::uint32_t row : fixed_->cell_columns[cell])
      for (const std::uint32_t column : fixed_->cell_columns[cell]) gram[row, column] += cell_weights[cell];
  return gram;
}

VectorBatch StimulusModel::sum_by_content(const VectorBatch& values) const {
  VectorBatch sums(table_->content_count);
  for (std::size_t stimulus = 0; stimulus < values.size(); ++stimulus)
    sums[table_->stimulus_contents[stimulus]] += values[stimulus];
  return sums;
}

VectorBatch StimulusModel::apply_precision(VectorBatch means) const {
  for (std::size_t stimulus = 0; stimulus < means.size(); ++stimulus)
    means[stimulus] = weights_[stimulus] * means[stimulus];
  const VectorBatch sums = sum_by_content(means);
  for (std::size_t stimulus = 0; stimulus < means.size(); ++stimulus) {
    const std::uint32_t content = table_->stimulus_contents[stimulus];
    means[stimulus] -= (weights_[stimulus] * content_gains_[content]) * sums[content];
  }
  return means;
}

VectorBatch StimulusModel::estimate_coefficients(const VectorBatch& means) const {
  const VectorBatch weighted = apply_precision(means);
  VectorBatch cell_sums(table_->cells.size());
  for (std::size_t stimulus = 0; stimulus < means.size(); ++stimulus)
    cell_sums[table_->stimulus_cells[stimulus]] += weighted[stimulus];
  VectorBatch column_sums(covariance_.row_count);
  for (std::size_t cell = 0; cell < cell_sums.size(); ++cell)
    for (const std::uint32_t column : fixed_->cell_columns[cell]) column_sums[column] += cell_sums[cell];
  VectorBatch coefficients(column_sums.size());
  for (std::size_t row = 0; row < coefficients.size(); ++row) {
    BatchRow sum;
    for (std::size_t column = 0; column < column_sums.size(); ++column)
      sum += covariance_[row, column] * column_sums[column];
    coefficients[row] = sum;
  }
  return coefficients;
}

VectorBatch StimulusModel::predict_means(const VectorBatch& coefficients) const {
  VectorBatch cell_means(table_->cells.size());
  for (std::size_t cell = 0; cell < cell_means.size(); ++cell)
    for (const std::uint32_t column : fixed_->cell_columns[cell]) cell_means[cell] += coefficients[column];
  VectorBatch means(weights_.size());
  for (std::size_t stimulus = 0; stimulus < means.size(); ++stimulus)
    means[stimulus] = cell_means[table_->stimulus_cells[stimulus]];
  return means;
}

VectorBatch StimulusModel::apply_projection(VectorBatch means) const {
  add_scaled(means, -1, predict_means(estimate_coefficients(means)));
  return apply_precision(std::move(means));
}

std::pair<double, double> StimulusModel::compute_traces() const {
  std::vector<double> squares(weights_.size());
  std::vector<double> content_squares(table_->content_count);
  for (std::size_t stimulus = 0; stimulus < weights_.size(); ++stimulus) {
    squares[stimulus] = weights_[stimulus] * weights_[stimulus];
    content_squares[table_->stimulus_contents[stimulus]] += squares[stimulus];
  }
  const DenseMatrix square_design = sum_design_by_content(squares);
  const DenseMatrix solved = multiply_matrices(content_design_, covariance_);
  double content_trace = 0;
  double stimulus_trace = -compute_dot_product(compute_weighted_gram(squares).values, covariance_.values);
  for (std::size_t content = 0; content < table_->content_count; ++content) {
    const double gain = content_gains_[content];
    const double shrinkage = 1 - gain * content_weights_[content];
    const double leverage = compute_dot_product(solved.get_row(content), content_design_.get_row(content));
    content_trace += shrinkage * (content_weights_[content] - shrinkage * leverage);
    stimulus_trace += content_weights_[content] - gain * content_squares[content] * (1 + gain * leverage) +
                      2 * gain * compute_dot_product(solved.get_row(content), square_design.get_row(content));
  }
  return {content_trace, stimulus_trace};
}

}  // namespace meshjury::statistics::factorial
