#include "analysis/report/output/precision_output.h"

#include <cmath>
#include <format>
#include <vector>

#include "core/json.h"
#include "core/text.h"

namespace meshjury::report {

Json convert_to_json(const results::Precision& precision) {
  return {{"observers", precision.observer_count},
          {"unit", precision.unit},
          {"half_width", precision.half_width},
          {"target", precision.target},
          {"more_observers", convert_to_nullable_json(precision.additional_observer_count)},
          {"remark", precision.remark}};
}

std::string format_as_text(const results::Precision& precision) {
  std::vector<std::string> sentences;
  if (std::isfinite(precision.half_width)) {
    sentences.push_back(std::format("With {}, a typical 95% interval is ±{:.3g} ({}).",
                                    format_count(precision.observer_count, "observer"), precision.half_width,
                                    precision.unit));
  }
  if (precision.additional_observer_count == 0U) {
    sentences.push_back(std::format("That meets the target of ±{:.3g}.", precision.target));
  } else if (precision.additional_observer_count) {
    sentences.push_back(std::format("±{:.3g} needs about {}.", precision.target,
                                    format_count(*precision.additional_observer_count, "more observer")));
  }
  if (!precision.remark.empty()) sentences.push_back(precision.remark);
  return join_strings(sentences, " ") + '\n';
}

}  // namespace meshjury::report
