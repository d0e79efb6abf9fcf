// Seeded panels: ordinary ones must pass, and what is planted in them must be found.

#include <format>
#include <functional>
#include <map>

#include "analysis/results/votes/vote_scale.h"
#include "analysis/statistics/basic/descriptive.h"
#include "core/random.h"
#include "tests/analysis/option_context.h"
#include "tests/analysis/results/helpers.h"

using namespace meshjury;
using namespace meshjury::test;

namespace {

struct PanelScale {
  double min, max, step;
};

struct SimulatedPanel {
  PanelScale scale{};
  std::vector<std::string> observers;
  std::vector<std::string> stimuli;
  std::vector<std::vector<double>> votes;  ///< by stimulus, then observer; NaN if missing
  std::size_t layout = 0;                  ///< 0: long, 1: a row per stimulus, 2: a row per observer

  [[nodiscard]] std::string format_csv() const {
    const auto format_vote = [](double vote) { return std::isnan(vote) ? "" : std::format("{:.10g}", vote); };
    const bool is_transposed = layout == 2;
    const std::vector<std::string>& row_names = is_transposed ? observers : stimuli;
    const std::vector<std::string>& column_names = is_transposed ? stimuli : observers;
    std::string text = layout == 0 ? "stimulus,observer,score"
                                   : (is_transposed ? "observer," : "stimulus,") + join_strings(column_names, ",");
    for (std::size_t row = 0; row < row_names.size(); ++row) {
      if (layout != 0) text += '\n' + row_names[row];
      for (std::size_t column = 0; column < column_names.size(); ++column) {
        if (layout == 0) text += std::format("\n{},{}", row_names[row], column_names[column]);
        text += ',' + format_vote(is_transposed ? votes[column][row] : votes[row][column]);
      }
    }
    return text;
  }

  void add_observer(const std::function<double(const std::vector<double>&)>& compute_value) {
    observers.emplace_back("extra");
    for (std::vector<double>& row : votes) {
      std::vector<double> present = row;
      std::erase_if(present, [](double vote) { return std::isnan(vote); });
      row.push_back(present.empty() ? statistics::undefined : compute_value(present));
    }
  }
};

// Observers have a bias and noise. One in ten is careless: random, constant or reversed.
SimulatedPanel simulate_table_panel(Random& random, std::size_t min_size) {
  const std::vector<PanelScale> scales = {{1, 5, 1},   {1, 5, 1},     {1, 7, 1},    {1, 9, 1},  {0, 10, 1},
                                          {0, 100, 1}, {0, 100, 0.1}, {1, 5, 0.01}, {-3, 3, 1}, {0, 100, 10}};
  SimulatedPanel panel{.scale = scales[random.draw_index(scales.size())], .layout = random.draw_index(3)};
  const auto [min, max, step] = panel.scale;
  const bool is_numbered = random.draw_bernoulli(0.5);
  const auto make_names = [&](char prefix, std::size_t count) {
    std::vector<std::string> names;
    names.reserve(count);
    for (std::size_t i = 0; i < count; ++i) names.push_back(std::format("{}{}{}", prefix, i, is_numbered ? "" : "x"));
    return names;
  };
  panel.observers = make_names('u', min_size + random.draw_index(20));
  panel.stimuli = make_names('m', min_size + random.draw_index(24));
  std::vector<double> qualities(panel.stimuli.size());
  for (double& quality : qualities) quality = random.draw_uniform();
  panel.votes.resize(qualities.size());
  const double missing_fraction = random.draw_bernoulli(0.3) ? 0.1 : 0;
  for (std::size_t observer = 0; observer < panel.observers.size(); ++observer) {
    const std::size_t behavior = random.draw_index(30);
    const double bias = 0.08 * random.draw_normal();
    const double noise = random.draw_uniform(0.07, 0.22);
    const double constant = random.draw_uniform();
    for (std::size_t stimulus = 0; stimulus < qualities.size(); ++stimulus) {
      double value = qualities[stimulus] + bias + noise * random.draw_normal();
      if (behavior < 3) value = behavior == 0 ? random.draw_uniform() : behavior == 1 ? constant : 1 - value;
      const double vote = min + step * std::round(std::clamp(value, 0.0, 1.0) * (max - min) / step);
      panel.votes[stimulus].push_back(random.draw_bernoulli(missing_fraction) ? statistics::undefined : vote);
    }
  }
  return panel;
}

// Returns the error, or the notes on what was left out; empty if all cells are read as votes.
std::string get_panel_diagnostic(const SimulatedPanel& panel) {
  try {
    const tables::Table table = tables::parse_table(panel.format_csv(), "votes.csv", test::option_context);
    const tables::VoteTable input = tables::read_votes(table);
    results::Analysis analysis;
    results::find_vote_scale(table, input, {}, analysis);
    return input.reduced_table ? join_strings(input.reduced_table->notes, " ") : "";
  } catch (const InputError& error) {
    return error.what();
  }
}

// `plant` changes a panel and returns a text that its diagnostic must contain.
void check_detection_rate(std::string_view kind, int min_percent,
                          const std::function<std::string(SimulatedPanel&, Random&)>& plant) {
  Random random(7);
  int found_count = 0;
  for (int round = 0; round < 100; ++round) {
    SimulatedPanel panel = simulate_table_panel(random, 8);
    std::string expected = plant(panel, random);
    for (; expected.empty(); expected = plant(panel, random)) panel = simulate_table_panel(random, 8);
    found_count += get_panel_diagnostic(panel).contains(expected) ? 1 : 0;
  }
  MESSAGE(std::format("{}: found in {} of 100 panels", kind, found_count));
  CHECK(found_count >= min_percent);
}

double round_to_hundredths(double value) { return std::round(100 * value) / 100; }

}  // namespace

TEST_CASE("column roles: ordinary panels of any size, scale and layout pass") {
  Random random(1);
  std::vector<std::string> alarms;
  for (int round = 0; round < 1000; ++round) {
    std::string diagnostic = get_panel_diagnostic(simulate_table_panel(random, 3));
    CHECK_FALSE(diagnostic.contains("is not read as votes"));
    if (!diagnostic.empty()) alarms.push_back(std::move(diagnostic));
  }
  // Some panels are ambiguous: an observer who always votes 3 equals the count of three others.
  MESSAGE(std::format("false alarms in 1000 panels: {}\n{}", alarms.size(), join_strings(alarms, "\n")));
  CHECK(alarms.size() <= 3);
}

TEST_CASE("column roles: a summary under any name is found") {
  using Votes = const std::vector<double>&;
  const std::map<std::string, std::function<double(Votes)>> summaries = {
      {"mean", [](Votes v) { return round_to_hundredths(statistics::compute_mean(v)); }},
      {"rounded mean", [](Votes v) { return std::round(statistics::compute_mean(v)); }},
      {"median", [](Votes v) { return statistics::compute_quantile(v, 0.5); }},
      {"sd", [](Votes v) { return round_to_hundredths(statistics::compute_sd(v)); }},
      {"variance", [](Votes v) { return statistics::compute_variance(v); }},
      {"interval", [](Votes v) { return round_to_hundredths(1.96 * statistics::compute_sd(v) / std::sqrt(v.size())); }},
      {"sum", [](Votes v) { return statistics::compute_mean(v) * v.size(); }},
      {"count", [](Votes v) { return v.size(); }},
      {"minimum", [](Votes v) { return std::ranges::min(v); }},
      {"maximum", [](Votes v) { return std::ranges::max(v); }}};
  for (const auto& entry : summaries) {
    check_detection_rate(entry.first, 85, [&](SimulatedPanel& panel, Random&) {
      panel.add_observer(entry.second);
      return "'extra'";
    });
  }
}

TEST_CASE("column roles: a metric, a bit rate or an age is found") {
  check_detection_rate("metric", 90, [](SimulatedPanel& panel, Random& random) {
    panel.add_observer([&](const std::vector<double>&) { return std::round(random.draw_uniform(25e3, 45e3)) / 1e3; });
    return "'extra'";
  });
  check_detection_rate("bit rate", 95, [](SimulatedPanel& panel, Random& random) {
    panel.add_observer([&](const std::vector<double>&) { return 250 << random.draw_index(5); });
    return "'extra'";
  });
  check_detection_rate("age, on scales up to 10", 95, [](SimulatedPanel& panel, Random& random) {
    panel.stimuli.emplace_back("extra");
    for (double& age : panel.votes.emplace_back(panel.observers.size())) age = 18 + random.draw_index(40);
    return panel.scale.max <= 10 ? "'extra'" : "";
  });
}

TEST_CASE("column roles: a code for a missing vote is found on any scale that excludes it") {
  for (const double code : {-1, -9, -99, 0, 9, 99, 999}) {
    check_detection_rate(std::format("code {}", code), 85, [&](SimulatedPanel& panel, Random& random) {
      for (std::vector<double>& row : panel.votes) {
        for (double& vote : row) vote = random.draw_bernoulli(0.08) ? code : vote;
      }
      return code < panel.scale.min || code > panel.scale.max ? std::format("--missing={}", code) : "";
    });
  }
  check_detection_rate("code 0 on a scale from 0", 40, [](SimulatedPanel& panel, Random& random) {
    for (std::vector<double>& row : panel.votes) {
      for (double& vote : row) vote = random.draw_bernoulli(0.2) ? 0 : vote;
    }
    return panel.scale.min == 0 ? "--missing=0" : "";
  });
}
