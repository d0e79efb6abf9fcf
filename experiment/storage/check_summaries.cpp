#include "experiment/storage/check_summaries.h"

#include <string_view>

#include "experiment/model/method.h"

namespace meshjury::experiment {

namespace {

// One number for each judged stimulus of a trial, whatever the method: its vote, its rank, 1 if it was chosen and 0 if
// not, or the mean of its trace. A repeat is matched with the scored trials that showed the same stimuli.
constexpr std::string_view check_tables = R"(
WITH answers AS MATERIALIZED (
  SELECT t.id AS trial, t.observer, t.role, s.stimulus,
         (SELECT group_concat(n) FROM (SELECT m.rowid AS n FROM slots o JOIN stimuli m ON m.id = o.stimulus
                                       WHERE o.trial = t.id ORDER BY n)) AS shown,
         (SELECT min(m.is_reference) FROM slots o JOIN stimuli m ON m.id = o.stimulus WHERE o.trial = t.id) AS all_references,
         CASE ?1 WHEN 'rankings' THEN s.value
                 WHEN 'comparisons' THEN t.chosen_slot = s.slot
                 WHEN 'traces' THEN (SELECT avg(value) FROM trace_samples p WHERE p.trial = t.id)
                 ELSE (SELECT score FROM scores v WHERE v.trial = t.id AND v.stimulus = s.stimulus) END AS value
  FROM trials t JOIN slots s ON s.trial = t.id AND s.item IS NOT NULL
  WHERE t.role IN ('scored', 'check') AND NOT t.timed_out),
first_answers AS MATERIALIZED (
  SELECT observer, shown, stimulus, avg(value) AS value FROM answers WHERE role = 'scored' GROUP BY 1, 2, 3))";

constexpr std::string_view check_answer_query = R"(
SELECT c.trial, c.observer, c.all_references, c.value, f.value
FROM answers c LEFT JOIN first_answers f USING (observer, shown, stimulus)
WHERE c.role = 'check' AND c.value IS NOT NULL AND (c.all_references OR f.value IS NOT NULL) ORDER BY c.trial)";

constexpr std::string_view check_summary_query = R"(
SELECT c.observer,
       count(DISTINCT CASE WHEN c.all_references THEN c.trial END), avg(CASE WHEN c.all_references THEN c.value END),
       count(DISTINCT CASE WHEN NOT c.all_references THEN c.trial END),
       avg(CASE WHEN NOT c.all_references THEN abs(c.value - f.value) END)
FROM answers c LEFT JOIN first_answers f USING (observer, shown, stimulus)
WHERE c.role = 'check' GROUP BY c.observer)";

}  // namespace

std::vector<CheckAnswer> query_check_answers(const Database& database, const Method& method) {
  std::vector<CheckAnswer> answers;
  std::optional<std::size_t> previous_trial;
  for (const auto& row :
       database.query_table(std::string(check_tables).append(check_answer_query), {method.view}).rows) {
    const std::size_t trial = cell_to_size(row[0]);
    if (trial != previous_trial) answers.push_back({format_cell(row[1]), cell_to_size(row[2]) != 0});
    previous_trial = trial;
    CheckAnswer& answer = answers.back();
    answer.values.push_back(cell_to_optional_double(row[3]).value_or(0));
    if (!answer.is_reference_check) answer.scored_values.push_back(cell_to_optional_double(row[4]).value_or(0));
  }
  return answers;
}

bool has_check_trials(const Database& database) {
  return cell_to_size(database.query_value("SELECT count(*) FROM trials WHERE role = 'check'")) > 0;
}

std::vector<CheckSummary> summarize_check_trials(const Database& database, const Method& method) {
  std::vector<CheckSummary> summaries;
  for (const auto& row :
       database.query_table(std::string(check_tables).append(check_summary_query), {method.view}).rows) {
    summaries.push_back({format_cell(row[0]), cell_to_size(row[1]), cell_to_optional_double(row[2]),
                         cell_to_size(row[3]), cell_to_optional_double(row[4])});
  }
  return summaries;
}

}  // namespace meshjury::experiment
