#include "analysis/report/output/json_text.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "core/json.h"

namespace meshjury::report {
namespace {

template <typename Number>
void append_number(std::string& text, Number value) {
  std::array<char, 32> digits;
  text.append(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr - digits.data());
}

}  // namespace

JsonObjectWriter::JsonObjectWriter(Layout layout) : layout_(layout) { text_.reserve(400); }

void JsonObjectWriter::append_string(std::string_view text) {
  if (std::ranges::all_of(text, [](unsigned char c) { return c >= ' ' && c < 0x7F && c != '"' && c != '\\'; })) {
    ((text_ += '"') += text) += '"';
  } else {
    text_ += serialize_json(text);
  }
}

void JsonObjectWriter::start_member(std::string_view key) {
  if (text_.size() > 1) text_ += ',';
  if (layout_ == Layout::line_per_member) {
    text_ += "\n  ";
  } else if (text_.size() > 1) {
    text_ += ' ';
  }
  append_string(key);
  (text_ += ':') += ' ';
}

void JsonObjectWriter::append_member(std::string_view key, double value) {
  start_member(key);
  if (std::isfinite(value)) return append_number(text_, value);
  text_ += "null";
}

void JsonObjectWriter::append_member(std::string_view key, std::size_t value) {
  start_member(key);
  append_number(text_, value);
}

void JsonObjectWriter::append_member(std::string_view key, bool value) {
  start_member(key);
  text_ += value ? "true" : "false";
}

void JsonObjectWriter::append_member(std::string_view key, std::string_view value) {
  start_member(key);
  if (!value.empty()) return append_string(value);
  text_ += "null";
}

void JsonObjectWriter::append_member(std::string_view key, const JsonText& value) {
  start_member(key);
  text_.reserve(text_.size() + value.text.size() * 3 / 2);
  text_ += value.text;
}

void JsonObjectWriter::append_member(std::string_view key, const Json& value) {
  if (!value.is_array() || value.empty() || value.front().is_number())
    return append_member(key, JsonText{serialize_json(value)});
  JsonArrayWriter list;
  for (const Json& item : value) list.push_back({serialize_json(item)});
  append_member(key, list.finish_text());
}

JsonText JsonObjectWriter::finish_text() {
  text_ += layout_ == Layout::line_per_member ? "\n}" : "}";
  return {std::move(text_)};
}

void JsonArrayWriter::push_back(const JsonText& item) {
  text_.append(text_.size() > 1 ? ",\n    " : "\n    ").append(item.text);
}

JsonText JsonArrayWriter::finish_text() {
  text_ += text_.size() > 1 ? "\n  ]" : "]";
  return {std::move(text_)};
}

}  // namespace meshjury::report
