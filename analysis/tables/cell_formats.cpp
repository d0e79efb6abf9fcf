#include "analysis/tables/cell_formats.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <format>

namespace meshjury::tables {

bool is_date_format(unsigned format_id, std::string_view format_code) {
  if (format_code.empty()) {
    return (format_id >= 14 && format_id <= 22) || (format_id >= 27 && format_id <= 36) ||
           (format_id >= 45 && format_id <= 47) || (format_id >= 50 && format_id <= 58);
  }
  for (std::size_t i = 0; i < format_code.size(); ++i) {
    const char c = format_code[i];
    if (c == '\\' || c == '_' || c == '*') {
      ++i;
    } else if (c == '"' || c == '[') {
      i = std::min(format_code.find(c == '"' ? '"' : ']', i + 1), format_code.size());
    } else if (std::string_view("dmyhsDMYHS").contains(c)) {
      return true;
    }
  }
  return false;
}

std::string format_serial_date(double serial, bool is_1904_system) {
  namespace chrono = std::chrono;
  constexpr double max_serial = 2'958'465;  // 9999-12-31
  const long long seconds = std::llround(std::clamp(serial, 0.0, max_serial) * 86'400);
  const chrono::sys_days epoch = is_1904_system ? chrono::year(1904) / 1 / 1 : chrono::year(1899) / 12 / 30;
  const chrono::year_month_day date(epoch + chrono::days(seconds / 86'400));
  std::string day = std::format("{}-{:02}-{:02}", static_cast<int>(date.year()), static_cast<unsigned>(date.month()),
                                static_cast<unsigned>(date.day()));
  if (seconds % 86'400 == 0) return day;
  return std::format("{} {:02}:{:02}:{:02}", day, seconds / 3600 % 24, seconds / 60 % 60, seconds % 60);
}

}  // namespace meshjury::tables
