#include "analysis/report/sections/factorial.h"
#include "core/json.h"

namespace meshjury::report {

Json convert_to_json(const Factorial& factorial, Origin origin) {
  const FactorialInput& input = factorial.input;
  Json json;
  json["factors"] = input.factors;
  json["within"] = Json::array();
  for (const std::size_t factor : factorial.blocking) json["within"].push_back(input.factors[factor]);
  json["spatial"] = factorial.spatial ? Json(input.measures[*factorial.spatial].name) : Json();
  json["perceptual"] = factorial.perceptual ? Json(input.measures[*factorial.perceptual].name) : Json();
  for (const Measure& measure : input.measures) {
    Json& item = json["metrics"].emplace_back();
    item["metric"] = measure.name;
    item["title"] = measure.title;
    item["unit"] = measure.unit;
    item["higher_is_better"] = measure.higher_is_better;
  }
  for (const Block& block : factorial.blocks) {
    for (const Condition& condition : block.conditions) {
      Json& item = json["conditions"].emplace_back();
      for (std::size_t i = 0; i < input.factors.size(); ++i) {
        item["levels"][input.factors[i]] = convert_to_nullable_json(condition.levels[i]);
      }
      item["n"] = condition.members.size();
      item["best"] = Json::array();
      for (std::size_t i = 0; i < input.measures.size(); ++i) {
        item["metrics"][input.measures[i].name] = condition.means[i];
        if (condition.best[i]) item["best"].push_back(input.measures[i].name);
      }
      item["pareto"] = factorial.spatial && factorial.perceptual ? Json(condition.on_pareto_front) : Json();
    }
  }
  json["simulated"] = origin == Origin::simulated;
  json["pilot"] = origin == Origin::pilot;
  json["notes"] = factorial.notes;
  return json;
}

}  // namespace meshjury::report
