#pragma once

// Column names and their accepted aliases.

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/tables/table.h"

namespace meshjury::tables {

inline const ColumnAliases a_names = {"a", "condition_a", "stimulus_a", "condition_1", "left", "first"};
inline const ColumnAliases b_names = {"b", "condition_b", "stimulus_b", "condition_2", "right", "second"};
inline const ColumnAliases winner_names = {"winner", "chosen", "choice", "selected", "preferred", "better"};
inline const ColumnAliases loser_names = {"loser",        "not_chosen",    "unchosen", "rejected",
                                          "not_selected", "not_preferred", "worse"};
inline const ColumnAliases a_chosen_names = {"is_a_selected", "a_selected", "a_wins", "a_won"};
inline const ColumnAliases reference_mark_names = {"reference_mark", "reference_score", "ref_score", "score_reference",
                                                   "score_ref"};
inline const ColumnAliases test_mark_names = {"test_mark", "test_score", "score_test", "score", "mark"};
inline const ColumnAliases observer_names = {"observer",    "observer_id",    "subject",  "subject_id", "subj",
                                             "participant", "participant_id", "rater",    "rater_id",   "user",
                                             "user_id",     "viewer",         "assessor", "worker",     "worker_id"};
inline const ColumnAliases stimulus_names = {
    "stimulus", "stimulus_id", "stimulus_name", "stimuli", "stim", "pvs",       "video_name", "video", "image_name",
    "image",    "file_name",   "file",          "clip",    "item", "distorted", "condition",  "hrc"};
inline const ColumnAliases content_names = {"content", "content_id", "content_name", "src",
                                            "source",  "scene",      "object"};
inline const ColumnAliases score_names = {"score", "vote", "rating", "grade", "opinion_score", "response", "value"};
inline const ColumnAliases reference_names = {"is_reference", "is_ref", "hidden_reference"};
inline const ColumnAliases repetition_names = {"repetition", "repeat", "rep"};
inline const ColumnAliases trace_time_names = {"time_s", "time", "seconds"};
inline const ColumnAliases naming_time_names = {"time_s", "time_ms",       "rt_s",
                                                "rt_ms",  "naming_time_s", "naming_time_ms"};

/// Returns whether `name` is one of `names`, compared as by `Table::find_column`.
bool matches_alias(std::string_view name, ColumnAliases names);

/// Returns whether `column` is named factor_NAME.
bool is_declared_factor(const Column& column);
/// Returns the column's name without the prefix factor_.
std::string get_factor_name(const Column& column);

/// Returns whether `name` has a predefined role, so that its column is neither a factor nor an observer's votes.
bool is_reserved_column_name(std::string_view name);

/// Returns whether `name` labels a summary row or column, such as Total, Mean, MOS or SD.
bool is_summary_label(std::string_view name);

/// Whether the column's name says that it describes the rows of a wide table and holds no votes.
bool has_label_name(const Column& column);

/// Returns "user" for "user12" and "User 3". A name without a final number gives itself, prefixed with "?".
std::string get_name_stem(std::string_view name);

/// Returns the lower-case words of a name: "mos", "ci" and "low" for "MOS_CI95Low".
std::vector<std::string> split_words(std::string_view name);

/// Returns the columns that hold the response in a table with one trial a row. Empty for a wide table.
std::vector<const Column*> find_response_columns(const Table& table);

/// Whether two or more cells are names that our tables use.
bool is_probable_header(std::span<const std::string> cells);

}  // namespace meshjury::tables
