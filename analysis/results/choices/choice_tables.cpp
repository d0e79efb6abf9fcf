#include "analysis/results/choice_tables.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <limits>
#include <map>

#include "analysis/results/choices/pair_columns.h"
#include "analysis/results/win_matrix.h"
#include "analysis/tables/column_names.h"
#include "analysis/tables/numbers.h"
#include "analysis/tables/repeated_rows.h"
#include "analysis/tables/selection.h"
#include "core/error.h"
#include "core/shortest_number.h"
#include "core/text.h"

namespace meshjury::results {
namespace {

using tables::Column;
using tables::Table;

using tables::a_names;
using tables::b_names;

using tables::a_chosen_names;
using tables::winner_names;

constexpr double missing_answer = std::numeric_limits<double>::quiet_NaN();

/// A column of ids that a table may lack, as one with a single content or observer does.
class OptionalIds {
 public:
  OptionalIds(const Table& table, tables::ColumnAliases names) : column_(table.find_column(names)) {
    if (column_) table.require_no_blank_cells(*column_);
  }
  std::string operator[](std::size_t row) const { return column_ ? (*column_)[row] : ""; }

 private:
  const Column* column_;
};

/// Returns a copy of the table in which the column's numeric codes for a missing answer are blank.
Table clear_missing_codes(Table table, std::size_t column_index) {
  Column& column = table.columns[column_index];
  std::vector<std::string> texts = column.texts;
  for (std::string& text : texts) {
    if (std::ranges::contains(table.missing_codes, tables::read_number(text).value_or(missing_answer))) text.clear();
  }
  tables::replace_texts(column, texts);
  table.missing_codes.clear();
  return table;
}

bool is_tie(const std::string& word) { return word == "tie" || word == "equal"; }

/// Returns whether `winner` holds the winning side rather than a stimulus id. One row cannot decide this, since a
/// stimulus may be named "a".
bool is_winner_given_as_side(const Column& winner, const Column& a, const Column& b) {
  // A 2 shows that sides are numbered from 1. With only 0 and 1 it is ambiguous which side is meant.
  const bool numbered = std::ranges::count(winner.texts, "2") > 0;
  const auto is_side = [&](const std::string& text) {
    return tables::is_missing(text) || (numbered && (text == "1" || text == "2")) ||
           tables::matches_alias(text, {"a", "b", "left", "right", "first", "second", "tie", "equal"});
  };
  if (!std::ranges::all_of(winner.texts, is_side)) return false;
  const auto is_stimulus_id = [&](const char* id) {
    return std::ranges::count(a.texts, id) + std::ranges::count(b.texts, id) > 0;
  };
  if (numbered && is_stimulus_id("1") && is_stimulus_id("2")) return false;
  for (std::size_t row = 0; row < winner.codes.size(); ++row) {
    const std::string word = convert_to_lowercase(winner[row]);
    if (word != convert_to_lowercase(a[row]) && word != convert_to_lowercase(b[row]) && !is_tie(word) &&
        !tables::is_missing(word))
      return true;
  }
  return false;
}

std::vector<double> parse_winner_column(const Table& table, const Column& a, const Column& b) {
  const Column& winner = table.require_column(winner_names);
  const bool winner_is_side = is_winner_given_as_side(winner, a, b);
  std::vector<double> wins(table.get_row_count());
  for (std::size_t row = 0; row < wins.size(); ++row) {
    const std::string word = convert_to_lowercase(winner[row]);
    const bool exact = winner[row] == a[row] || winner[row] == b[row];
    const auto matches_winner = [&](const Column& side) {
      return exact ? winner[row] == side[row] : word == convert_to_lowercase(side[row]);
    };
    if (!winner_is_side && (matches_winner(a) || matches_winner(b))) {
      wins[row] = matches_winner(a) ? 1 : 0;
    } else if (is_tie(word) || tables::is_missing(word)) {
      wins[row] = is_tie(word) ? 0.5 : missing_answer;
    } else if (winner_is_side) {
      wins[row] = word == "a" || word == "left" || word == "first" || word == "1" ? 1 : 0;
    } else {
      throw InputError("{}: the winner '{}' is neither '{}' nor '{}'. A column 'a_wins' can give it as 1 or 0.",
                       table.format_cell_location(winner, row), winner[row], a[row], b[row]);
    }
  }
  return wins;
}

/// Like `Table::parse_flags`, but a blank is a missing answer instead of false.
std::vector<double> parse_binary_answers(const Table& table, const Column& column) {
  const std::vector<bool> flags = table.parse_flags(column);
  std::vector<double> answers(flags.begin(), flags.end());
  for (std::size_t row = 0; row < table.get_row_count(); ++row) {
    if (tables::is_missing(column[row])) answers[row] = missing_answer;
  }
  return answers;
}

void note_missing_answers(const Table& table, const std::vector<double>& answers, std::vector<std::string>& notes) {
  const std::size_t count = std::ranges::count_if(answers, [](double answer) { return std::isnan(answer); });
  if (count == answers.size()) throw InputError("{}: every answer is blank", table.source);
  if (count > 0) notes.push_back(std::format("Left out as blank or NA: {}.", format_count(count, "answer")));
}

void add_rank(Ranking& ranking, const std::string& stimulus, double rank, const Table& table, const Column& column,
              std::size_t row) {
  if (std::ranges::count(ranking.stimuli, stimulus) > 0) {
    throw InputError("{}: {} ranks '{}' twice; add a 'trial' column to distinguish repeated rankings",
                     table.format_cell_location(column, row), ranking.observer, stimulus);
  }
  if (ranking.stimuli.size() == max_stimuli_per_ranking)
    throw InputError("{}: a ranking may hold {} stimuli at most", table.format_cell_location(column, row),
                     max_stimuli_per_ranking);
  ranking.stimuli.push_back(stimulus);
  ranking.ranks.push_back(rank);
}

/// Reads a table with a row for each ranking and a column for each stimulus.
std::vector<Ranking> read_wide_rankings(const Table& table, const Column& observers, const OptionalIds& contents) {
  std::vector<Ranking> rankings(table.get_row_count());
  for (std::size_t row = 0; row < table.get_row_count(); ++row) rankings[row] = {observers[row], contents[row]};
  for (const Column& column : table.columns) {
    if (column.name.empty() || tables::is_reserved_column_name(column.name) ||
        !(tables::compute_numeric_fraction(column) >= 0.5))
      continue;
    const std::vector<double> ranks = table.parse_responses(column);
    for (std::size_t row = 0; row < table.get_row_count(); ++row) {
      if (std::isnan(ranks[row])) continue;
      if (ranks[row] < 0 || ranks[row] > static_cast<double>(table.columns.size()))
        throw InputError(
            "{}: {} is no rank among so few stimuli. Pass {} for a column that holds no ranks, or {} for a code.",
            table.format_cell_location(column, row), format_shortest(ranks[row]),
            table.get_setting_name(tables::ignore_setting), table.get_setting_name(tables::missing_setting));
      add_rank(rankings[row], column.name, ranks[row], table, column, row);
    }
  }
  return rankings;
}

bool has_winner_and_loser(const Table& table) {
  return table.find_column(winner_names) && table.find_column(tables::loser_names) &&
         !(table.find_column(a_names) && table.find_column(b_names));
}

/// Returns 1 for each row with a winner and a loser, 0.5 for a tie, and NaN for a row with neither.
std::vector<double> read_sideless_wins(const Table& table, const Column& winner, const Column& loser) {
  const Column* tie_column = table.find_column({"tie", "is_tie", "draw"});
  const std::vector<bool> ties = tie_column ? table.parse_flags(*tie_column) : std::vector<bool>(table.get_row_count());
  std::vector<double> wins(table.get_row_count());
  for (std::size_t row = 0; row < table.get_row_count(); ++row) {
    if (winner[row].empty() != loser[row].empty())
      throw InputError("{}: the cell is blank", table.format_cell_location(winner[row].empty() ? winner : loser, row));
    if (is_tie(convert_to_lowercase(winner[row]))) {
      throw InputError("{}: a tie needs both stimuli as winner and loser, and 1 in a column 'tie'",
                       table.format_cell_location(winner, row));
    }
    wins[row] = tables::is_missing(winner[row]) && tables::is_missing(loser[row]) ? missing_answer
                : ties[row]                                                       ? 0.5
                                                                                  : 1;
  }
  return wins;
}

/// Rejects a rank that is negative or far above the number of stimuli, as a code for "not ranked" is.
void validate_ranks(const Table& table, const Column& column, const std::vector<double>& ranks,
                    std::size_t stimulus_count) {
  const auto invalid =
      std::ranges::find_if(ranks, [&](double rank) { return rank < 0 || rank > static_cast<double>(stimulus_count); });
  if (invalid == ranks.end() || table.is_confirmed(column.name)) return;
  throw InputError(
      "{0}: {1} is no rank among {2} stimuli. Pass {4}={1} if it means \"not ranked\", or {5} {3} if only the order "
      "counts.",
      table.format_cell_location(column, invalid - ranks.begin()), format_shortest(*invalid), stimulus_count,
      tables::format_column_argument(table, column), table.get_setting_name(tables::missing_setting),
      table.get_setting_name(tables::keep_setting));
}

}  // namespace

bool has_choices(const Table& table) {
  const Column* winner = table.find_column(winner_names);
  if (table.find_column(a_names) && table.find_column(b_names) && (winner || table.find_column(a_chosen_names)))
    return true;
  if (has_winner_and_loser(table) || find_matrix_row_names(table)) return true;
  // Without a and b, read_choices reports what is missing. In a wide table, "preferred" is one question among many.
  const Column* observers = table.find_column(tables::observer_names);
  const bool has_trial_rows =
      observers && observers->texts.size() < table.get_row_count() && !table.find_column(tables::repetition_names);
  return tables::find_response_columns(table).size() == 1 &&
         (table.find_column(a_chosen_names) || (winner && has_trial_rows));
}

bool has_rankings(const Table& table) { return table.find_column({"rank"}) && !table.find_column({"score"}); }

bool has_thresholds(const Table& table) { return table.find_column({"level"}) && table.find_column({"correct"}); }

std::vector<Choice> read_choices(const Table& table, std::vector<std::string>& notes) {
  if (const Column* row_names = find_matrix_row_names(table)) return read_win_matrix(table, *row_names);
  const bool has_sides = !has_winner_and_loser(table);
  if (has_sides) validate_pair_columns(table);
  const Column* winner = table.find_column(winner_names);
  const Column& answer = winner ? *winner : table.require_column(a_chosen_names);
  if (has_sides && !table.missing_codes.empty())
    return read_choices(clear_missing_codes(table, &answer - table.columns.data()), notes);
  const OptionalIds observers(table, tables::observer_names);
  const OptionalIds contents(table, tables::content_names);
  const Column& a = has_sides ? table.require_id_column(a_names) : answer;
  const Column& b = has_sides ? table.require_id_column(b_names) : table.require_column(tables::loser_names);
  tables::validate_repeated_rows(table, {&a, &b}, nullptr);
  const std::vector<double> wins = !has_sides ? read_sideless_wins(table, a, b)
                                   : winner   ? parse_winner_column(table, a, b)
                                              : parse_binary_answers(table, answer);
  note_missing_answers(table, wins, notes);
  const Column* count_column = table.find_column({"count", "frequency", "wins"});
  const std::vector<double> counts = count_column ? table.parse_numbers(*count_column) : std::vector<double>();
  if (count_column)
    notes.push_back(std::format("Each row stands for as many trials as its column '{}' says.", count_column->name));
  std::vector<Choice> choices;
  choices.reserve(table.get_row_count());
  for (std::size_t row = 0; row < table.get_row_count(); ++row) {
    if (std::isnan(wins[row])) continue;
    Choice choice{observers[row], contents[row], a[row], b[row], wins[row], has_sides};
    if (count_column) {
      append_counted_choices(choice, counts[row], table, *count_column, row, choices);
    } else {
      choices.push_back(std::move(choice));
    }
  }
  return choices;
}

std::vector<Ranking> read_rankings(const Table& table, std::vector<std::string>& notes) {
  const Column& observers = table.require_id_column(tables::observer_names);
  const OptionalIds contents(table, tables::content_names);
  if (!table.find_column({"rank"}) && !table.find_column(tables::stimulus_names))
    return read_wide_rankings(table, observers, contents);
  const OptionalIds trials(table, {"trial", "repetition"});
  const Column& stimuli = table.require_id_column(tables::stimulus_names);
  const Column& rank = table.require_column({"rank"});
  const std::vector<double> ranks = table.parse_responses(rank);
  validate_ranks(table, rank, ranks, stimuli.texts.size());
  note_missing_answers(table, ranks, notes);
  std::map<std::vector<std::string>, std::size_t> index_by_key;
  std::vector<Ranking> rankings;
  for (std::size_t row = 0; row < table.get_row_count(); ++row) {
    if (std::isnan(ranks[row])) continue;
    const auto [entry, is_new] =
        index_by_key.try_emplace({observers[row], contents[row], trials[row]}, rankings.size());
    if (is_new) rankings.push_back({observers[row], contents[row]});
    add_rank(rankings[entry->second], stimuli[row], ranks[row], table, stimuli, row);
  }
  return rankings;
}

std::vector<ThresholdTrial> read_thresholds(const Table& table, std::vector<std::string>& notes) {
  if (!table.missing_codes.empty())
    return read_thresholds(clear_missing_codes(table, &table.require_column({"correct"}) - table.columns.data()),
                           notes);
  const OptionalIds observers(table, tables::observer_names);
  const OptionalIds contents(table, tables::content_names);
  const Column& level = table.require_column({"level"});
  const std::vector<double> levels = table.parse_numbers(level);
  const std::vector<double> correct = parse_binary_answers(table, table.require_column({"correct"}));
  note_missing_answers(table, correct, notes);
  const Column* direction = table.find_column({"higher_is_worse"});
  if (direction) table.require_no_blank_cells(*direction);
  const std::vector<bool> rising =
      direction ? table.parse_flags(*direction) : std::vector<bool>(table.get_row_count(), true);
  std::vector<ThresholdTrial> trials;
  for (std::size_t row = 0; row < table.get_row_count(); ++row) {
    if (std::isnan(correct[row])) continue;
    if (!(levels[row] > 0)) {
      throw InputError("{}: '{}' is not a level above 0, which the fit on a logarithmic axis needs",
                       table.format_cell_location(level, row), level[row]);
    }
    trials.push_back({observers[row], contents[row], levels[row], correct[row] == 1, rising[row]});
  }
  return trials;
}

}  // namespace meshjury::results
