#include "experiment/protocol/lenient_json.h"

#include <algorithm>
#include <cctype>

#include "stimuli/io/mesh_file.h"

namespace meshjury::experiment {
namespace {

/// Returns the length in bytes of the quotation mark at the start of `text`, or 0 if there is none.
std::size_t get_quote_length(std::string_view text) {
  for (const std::string_view quote : {"\"", "“", "”", "„"}) {
    if (text.starts_with(quote)) return quote.size();
  }
  return 0;
}

/// `text` begins after the backslash.
bool is_json_escape(std::string_view text) {
  const auto is_hex = [](unsigned char c) { return std::isxdigit(c) != 0; };
  if (text.starts_with('u')) return text.size() > 4 && std::ranges::all_of(text.substr(1, 4), is_hex);
  return text.empty() || std::string_view("\"\\/bfnrt").contains(text[0]);
}

/// Consumes and normalizes the string at the start of `rest`. If `is_file_path` is set, the \t of meshes\teapot.obj is
/// not a tab.
std::string normalize_json_string(std::string_view& rest, bool is_file_path) {
  const bool is_typographic = !rest.starts_with('"');
  rest.remove_prefix(get_quote_length(rest));
  std::string verbatim = "\"";
  std::string as_path = "\"";
  bool has_other_escape = false;
  bool has_control = false;
  while (!rest.empty() && rest[0] != '"' && !(is_typographic && get_quote_length(rest) > 0)) {
    const std::string_view token = rest.substr(0, rest[0] == '\\' ? 2 : 1);
    if (rest[0] == '\\' && token != "\\\\" && token != "\\\"") {
      has_other_escape = has_other_escape || !is_json_escape(rest.substr(1));
      has_control = has_control || std::string_view("bfnrt").contains(token.back());
      as_path += '\\';
    }
    verbatim += token;
    as_path += token;
    rest.remove_prefix(token.size());
  }
  if (rest.empty()) return verbatim;
  rest.remove_prefix(get_quote_length(rest));
  const bool is_mesh = stimuli::is_mesh_file(verbatim);
  return (has_other_escape || (is_file_path && is_mesh && has_control) ? as_path : verbatim) + '"';
}

/// Returns the length in bytes of the comment at the start of `text`, or 0 if there is none.
std::size_t get_comment_length(std::string_view text) {
  if (text.starts_with("//")) return std::min(text.find_first_of("\r\n"), text.size());
  return text.starts_with("/*") ? std::min(text.find("*/", 2), text.size() - 2) + 2 : 0;
}

}  // namespace

std::string normalize_json(std::string_view raw_text) {
  constexpr std::string_view no_break_space = "\u00A0";
  std::string strict;
  std::string last_string;
  std::size_t last_token = 0;
  while (!raw_text.empty()) {
    if (const std::size_t length = get_comment_length(raw_text)) {
      strict += raw_text.substr(0, length);
      raw_text.remove_prefix(length);
    } else if (raw_text.starts_with(no_break_space)) {
      strict += ' ';
      raw_text.remove_prefix(no_break_space.size());
    } else if (get_quote_length(raw_text) > 0) {
      last_token = strict.size();
      const bool is_file_path = last_string == R"("file")" || last_string == R"("reference")";
      last_string = normalize_json_string(raw_text, is_file_path);
      strict += last_string;
    } else {
      strict += raw_text[0];
      if ((raw_text[0] == '}' || raw_text[0] == ']') && strict[last_token] == ',') strict[last_token] = ' ';
      if (!std::string_view(" \t\r\n").contains(raw_text[0])) last_token = strict.size() - 1;
      raw_text.remove_prefix(1);
    }
  }
  return strict;
}

}  // namespace meshjury::experiment
