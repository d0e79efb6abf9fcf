#include "experiment/simulation/model_observer.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <ranges>
#include <vector>

namespace meshjury::experiment {

ModelObserver::ModelObserver(const Protocol& protocol, const GroundTruth& truth, const PanelOptions& panel,
                             bool careless, std::uint64_t seed)
    : protocol_(protocol),
      truth_(truth),
      random_(seed),
      lapse_rate_(careless ? 1 : panel.lapse_rate),
      bias_(panel.bias * random_.draw_normal()),
      noise_(panel.noise * random_.draw_uniform(0.75, 1.25)) {}

double ModelObserver::get_true_score(const Trial& trial, const Panel& item) const {
  return truth_.scores[trial.stimuli[item.slot]].back();
}

double ModelObserver::sample_rating(double score) {
  const Scale& scale = protocol_.scale;
  const double span = scale.high - scale.low;
  if (lapsing_) return scale.low + static_cast<double>(random_.draw_index(static_cast<std::size_t>(span) + 1));
  return std::clamp(score + span * (bias_ + noise_ * random_.draw_normal()), scale.low, scale.high);
}

// With this noise on each of two stimuli, a difference of 1 JOD is judged correctly 75 % of the time.
double ModelObserver::sample_perceived_jod(double score) {
  constexpr double sigma_jod = 1.4826 / std::numbers::sqrt2;
  return (lapsing_ ? 0 : score) + sigma_jod * random_.draw_normal();
}

// The ground truth is the difference of two marks, so they are positioned where the scale's limits do not clip it.
std::vector<Input> ModelObserver::generate_difference_marks(const Trial& trial, const Question& question) {
  if (lapsing_) return {input::SetValue{0, sample_rating(0)}, input::SetValue{1, sample_rating(0)}};
  const Scale& scale = protocol_.scale;
  const double span = scale.high - scale.low;
  const std::size_t test = protocol_.stimuli[trial.stimuli[0]].is_reference ? 1 : 0;
  const double perceived =
      get_true_score(trial, question.items[test]) + span * (bias_ + noise_ * random_.draw_normal());
  const double difference = std::clamp(std::round(perceived), -span, span);
  const double reference = std::clamp(std::round(scale.low + span * random_.draw_uniform(0.7, 0.9)),
                                      scale.low + std::max(difference, 0.0), scale.high + std::min(difference, 0.0));
  return {input::SetValue{1 - test, reference}, input::SetValue{test, reference - difference}};
}

bool ModelObserver::prefers_second(std::size_t first, std::size_t second) {
  lapsing_ = random_.draw_bernoulli(lapse_rate_);
  const double first_perceived = sample_perceived_jod(truth_.scores[first].back());
  return sample_perceived_jod(truth_.scores[second].back()) > first_perceived;
}

std::vector<Input> ModelObserver::generate_choice(const Trial& trial, const Question& question) {
  const bool second = prefers_second(trial.stimuli[question.items[0].slot], trial.stimuli[question.items[1].slot]);
  const bool selects_worse = protocol_.method->view == "thresholds";
  return {input::SetValue{0, second != selects_worse ? 1.0 : 0.0}};
}

std::vector<Input> ModelObserver::generate_ranking(const Trial& trial, const Question& question) {
  std::vector<double> perceived_scores =
      question.items |
      std::views::transform([&](const Panel& item) { return sample_perceived_jod(get_true_score(trial, item)); }) |
      std::ranges::to<std::vector>();
  std::vector<Input> moves;
  for (auto position = perceived_scores.begin(); position != perceived_scores.end(); ++position) {
    const auto best = std::max_element(position, perceived_scores.end());
    moves.emplace_back(input::Move{static_cast<std::size_t>(best - perceived_scores.begin()),
                                   static_cast<std::size_t>(position - perceived_scores.begin())});
    std::rotate(position, best, best + 1);
  }
  return moves;
}

std::vector<Input> ModelObserver::generate_answer(const Trial& trial, const TrialScreen& screen) {
  lapsing_ = random_.draw_bernoulli(lapse_rate_);
  const Question& question = screen.question;
  switch (question.kind) {
    case ResponseKind::choice:
      return generate_choice(trial, question);
    case ResponseKind::order:
      return generate_ranking(trial, question);
    case ResponseKind::name:
      return {input::SetText{0, lapsing_ ? "?" : protocol_.contents[trial.content].names.front()}};
    case ResponseKind::trace: {
      const MeshId shown = screen.images.back().mesh;
      return {input::SetValue{0, sample_rating(truth_.scores[shown.stimulus][shown.step])}};
    }
    default:
      break;
  }
  if (!protocol_.method->higher_is_better) return generate_difference_marks(trial, question);
  if (protocol_.method->judges_second_against_first) {
    return {input::SetValue{
        0, sample_rating(get_true_score(trial, question.items[1]) - get_true_score(trial, question.items[0]))}};
  }
  std::vector<Input> inputs;
  inputs.reserve(question.items.size());
  for (std::size_t i = 0; i < question.items.size(); ++i)
    inputs.emplace_back(input::SetValue{i, sample_rating(get_true_score(trial, question.items[i]))});
  return inputs;
}

double ModelObserver::sample_naming_time_s(const Trial& trial) {
  return get_true_score(trial, {}) * std::exp(bias_ + noise_ * random_.draw_normal());
}

}  // namespace meshjury::experiment
