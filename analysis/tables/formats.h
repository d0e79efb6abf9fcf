#pragma once

#include <string>
#include <string_view>

#include "analysis/tables/table.h"
#include "core/context.h"

namespace meshjury::tables {

Table parse_csv(std::string_view utf8, const std::string& source, const Context& context);
Table parse_xlsx(std::string_view bytes, const std::string& source, const std::string& sheet, const Context& context);

}  // namespace meshjury::tables
