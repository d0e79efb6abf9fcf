#include "analysis/tables/concatenation.h"

#include <algorithm>
#include <filesystem>
#include <format>
#include <map>
#include <ranges>
#include <set>
#include <unordered_map>
#include <vector>

#include "analysis/tables/column_names.h"
#include "analysis/tables/selection.h"
#include "analysis/tables/table_builder.h"
#include "core/error.h"
#include "core/text.h"

namespace meshjury::tables {
namespace {

// Returns each file's stem, with as many parent directories as make the labels distinct.
std::vector<std::string> make_file_labels(const std::vector<Table>& tables) {
  auto parents = tables |
                 std::views::transform([](const Table& table) { return std::filesystem::absolute(table.source); }) |
                 std::ranges::to<std::vector>();
  std::vector<std::string> labels = parents |
                                    std::views::transform([](const auto& path) { return path.stem().string(); }) |
                                    std::ranges::to<std::vector>();
  const auto are_distinct = [&] { return std::set(labels.begin(), labels.end()).size() == labels.size(); };
  while (!are_distinct() && std::ranges::any_of(parents, [](const auto& path) { return path.has_relative_path(); })) {
    for (std::size_t i = 0; i < labels.size(); ++i) {
      parents[i] = parents[i].parent_path();
      labels[i] = parents[i].filename().string() + '/' + labels[i];
    }
  }
  return are_distinct() ? labels : tables | std::views::transform([](const Table& table) {
                                     return std::filesystem::path(table.source).filename().string();
                                   }) | std::ranges::to<std::vector>();
}

// Gives synonyms the first table's spelling, so that "subject" in one file continues "observer" in another.
void unify_role_names(std::vector<Table>& tables) {
  const Table& first = tables.front();
  for (const ColumnAliases names :
       {observer_names, stimulus_names, content_names, score_names, a_names, b_names, winner_names, a_chosen_names,
        loser_names, ColumnAliases{"rank"}, ColumnAliases{"correct"}}) {
    const Column* expected = first.find_column(names);
    for (Table& table : tables) {
      const Column* column = table.find_column(names);
      if (column && expected) table.columns[column - table.columns.data()].name = expected->name;
      if (!column == !expected) continue;
      throw InputError("{}: no column is called '{}', which {} has. Files that are read together need one layout.",
                       (column ? first : table).source, (column ? column : expected)->name,
                       (column ? table : first).source);
    }
  }
}

void reject_duplicate_tables(const std::vector<Table>& tables) {
  const auto is_equal = [](const Column& a, const Column& b) {
    return a.name == b.name && a.texts == b.texts && a.codes == b.codes;
  };
  for (auto table = tables.begin(); table != tables.end(); ++table) {
    // Two observers may give the same votes on a few stimuli.
    constexpr std::size_t min_conclusive_row_count = 30;
    const bool names_observers = table->find_column(observer_names) || find_response_columns(*table).empty();
    if (table->get_row_count() == 0 || (!names_observers && table->get_row_count() < min_conclusive_row_count))
      continue;
    for (auto earlier = tables.begin(); earlier != table; ++earlier) {
      if (!std::ranges::equal(table->columns, earlier->columns, is_equal)) continue;
      throw InputError("{}: has the same rows as {}, so each response would count twice. Give only one of the files.",
                       table->source, earlier->source);
    }
  }
}

// Returns the indices of a wide table's columns that are named after observers.
std::vector<std::size_t> find_observer_column_indices(const Table& table) {
  std::vector<std::size_t> indices;
  for (std::size_t i = 1; i < table.columns.size(); ++i) {
    if (!has_label_name(table.columns[i]) && compute_numeric_fraction(table.columns[i]) >= 0.5) indices.push_back(i);
  }
  return indices;
}

void reject_id_collisions(const std::vector<Table>& tables) {
  std::unordered_map<std::string, const Table*> first_tables;
  for (const Table& table : tables) {
    const Column* observers = table.find_column(observer_names);
    std::vector<const Column*> key_columns = {table.find_column(content_names), table.find_column(stimulus_names),
                                              table.find_column(a_names),       table.find_column(b_names),
                                              table.find_column(loser_names),   table.find_column(repetition_names)};
    std::erase(key_columns, nullptr);
    if (!observers && !table.find_column(stimulus_names)) key_columns.push_back(&table.columns.front());
    const auto observer_indices = observers ? std::vector<std::size_t>() : find_observer_column_indices(table);
    for (std::size_t row = 0; row < table.get_row_count(); ++row) {
      std::string key;
      for (const Column* column : key_columns) key.append((*column)[row]).push_back('\0');
      const auto register_observer = [&](const std::string& id, const Column& column) {
        const Table* first_table = first_tables.try_emplace(key + id, &table).first->second;
        if (first_table == &table || id.empty()) return;
        throw InputError(
            "{}: observer '{:.60}' has responses to the same stimuli in {}. Pass {} same if an id is one person in all "
            "files, or {} different if each file has other people.",
            table.format_cell_location(column, row), id, first_table->source,
            table.get_setting_name(shared_ids_setting), table.get_setting_name(shared_ids_setting));
      };
      if (observers) register_observer((*observers)[row], *observers);
      for (const std::size_t i : observer_indices) {
        if (!is_missing(table.columns[i][row])) register_observer(table.columns[i].name, table.columns[i]);
      }
    }
  }
}

void prefix_observer_ids(Table& table, const std::string& label) {
  const auto add_prefix = [&](const std::string& id) { return id.empty() ? id : label + '/' + id; };
  if (const Column* observers = table.find_column(observer_names)) {
    replace_texts(table.columns[observers - table.columns.data()],
                  observers->texts | std::views::transform(add_prefix) | std::ranges::to<std::vector>());
    return;
  }
  for (const std::size_t i : find_observer_column_indices(table))
    table.columns[i].name = add_prefix(table.columns[i].name);
}

Table append_rows(const std::vector<Table>& tables) {
  const Table& first = tables.front();
  Table result{.source = std::format("{} and {}", first.source, format_count(tables.size() - 1, "more file")),
               .separator = first.separator,
               .missing_codes = first.missing_codes,
               .confirmed_names = first.confirmed_names,
               .context = first.context};
  std::vector<ColumnBuilder> builders;
  std::map<std::pair<std::string, std::size_t>, std::size_t> builder_indices;
  for (const Table& table : tables) {
    const std::size_t previous_row_count = result.get_row_count();
    std::map<std::string, std::size_t> name_counts;
    for (const Column& column : table.columns) {
      const std::string key = make_column_key(column.name);
      const auto [entry, is_new] = builder_indices.try_emplace({key, name_counts[key]++}, builders.size());
      if (is_new) builders.emplace_back(column.name);
      if (builders.size() > max_table_columns ||
          builders.size() * (previous_row_count + table.get_row_count()) > max_table_cells) {
        throw InputError("{}: the files together exceed the limit of {} columns or {} million cells", table.source,
                         max_table_columns, max_table_cells / 1'000'000);
      }
      ColumnBuilder& builder = builders[entry->second];
      while (builder.get_column().codes.size() < previous_row_count) builder.add_cell("");
      const auto codes = column.texts |
                         std::views::transform([&](const std::string& text) { return builder.intern_text(text); }) |
                         std::ranges::to<std::vector>();
      for (const std::uint32_t code : column.codes) builder.get_column().codes.push_back(codes[code]);
    }
    result.lines.append_range(table.lines);
    result.file_indices.resize(result.get_row_count(), result.files.size());
    result.files.push_back(
        {table.source, table.columns | std::views::transform(&Column::name) | std::ranges::to<std::vector>()});
    result.notes.append_range(table.notes);
    if (table.separator != result.separator) result.separator = 0;
  }
  for (ColumnBuilder& builder : builders) {
    while (builder.get_column().codes.size() < result.get_row_count()) builder.add_cell("");
    result.columns.push_back(std::move(builder.get_column()));
  }
  return result;
}

}  // namespace

Table concatenate_tables(std::vector<Table> tables, SharedIds shared_ids) {
  if (tables.size() == 1) return std::move(tables.front());
  reject_duplicate_tables(tables);
  const std::vector<std::string> labels = make_file_labels(tables);
  std::size_t unnamed_count = 0;
  for (std::size_t i = 0; i < tables.size(); ++i) {
    Table& table = tables[i];
    if (!table.find_column(observer_names) && !find_response_columns(table).empty() && table.get_row_count() > 0) {
      table.columns.push_back({"observer", {labels[i]}, std::vector<std::uint32_t>(table.get_row_count())});
      ++unnamed_count;
    } else if (shared_ids == SharedIds::different) {
      prefix_observer_ids(table, labels[i]);
    }
  }
  for (const Table& table : tables) {
    if (table.get_row_count() == 0) throw InputError("{}: there is a header and no response", table.source);
  }
  unify_role_names(tables);
  if (shared_ids == SharedIds::unspecified) reject_id_collisions(tables);
  Table result = append_rows(tables);
  if (unnamed_count > 0) {
    result.notes.push_back(
        std::format("Each file without an observer column is one observer: {}.", format_count(unnamed_count, "file")));
  }
  return result;
}

}  // namespace meshjury::tables
