#include "experiment/methods/registry.h"

#include <array>
#include <ranges>
#include <vector>

namespace meshjury::experiment {

// To register a method, add one line here. The order is the one in which users see them listed.
// clang-format off
#define MESHJURY_FOR_EACH_METHOD(APPLY) \
  APPLY(get_dscqs_method) \
  APPLY(get_dsis_method) \
  APPLY(get_acr_method) \
  APPLY(get_acr_hr_method) \
  APPLY(get_sdsce_method) \
  APPLY(get_sdsce_mark_method) \
  APPLY(get_sscqe_method) \
  APPLY(get_samviq_method) \
  APPLY(get_comparison_method) \
  APPLY(get_forced_choice_method) \
  APPLY(get_ranking_method) \
  APPLY(get_naming_method) \
  APPLY(get_threshold_method)
// clang-format on

#define MESHJURY_DECLARE_METHOD(getter) const Method& getter();
MESHJURY_FOR_EACH_METHOD(MESHJURY_DECLARE_METHOD)

std::span<const Method* const> get_all_methods() {
#define MESHJURY_LIST_METHOD(getter) &(getter)(),
  static const std::array methods{MESHJURY_FOR_EACH_METHOD(MESHJURY_LIST_METHOD)};
  return methods;
}

std::vector<statistics::MethodDescription> describe_all_methods() {
  return get_all_methods() | std::views::transform([](const Method* method) { return describe_method(*method); }) |
         std::ranges::to<std::vector>();
}

std::vector<std::string> get_method_names() {
  return get_all_methods() | std::views::transform([](const Method* method) { return std::string(method->name); }) |
         std::ranges::to<std::vector>();
}

const Method* find_method(std::string_view name) {
  for (const Method* method : get_all_methods()) {
    if (method->name == name || (!name.empty() && method->alias == name)) return method;
  }
  return nullptr;
}

}  // namespace meshjury::experiment
