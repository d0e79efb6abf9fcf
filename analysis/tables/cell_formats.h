#pragma once

// Number formats of Office Open XML workbooks (ECMA-376 part 1, 18.8.30 and 18.8.31).

#include <string>
#include <string_view>

namespace meshjury::tables {

/// Whether a number format displays a date or a time. `format_code` is empty for a built-in `format_id`.
bool is_date_format(unsigned format_id, std::string_view format_code);

/// Formats a serial day number as "2024-05-03" or "2024-05-03 14:30:00".
std::string format_serial_date(double serial, bool is_1904_system);

}  // namespace meshjury::tables
