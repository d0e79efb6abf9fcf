#pragma once

#include <map>
#include <string>
#include <vector>

#include "analysis/report/page/page.h"
#include "analysis/report/sections/image_figures.h"
#include "analysis/results/analysis.h"
#include "analysis/results/validation.h"

namespace meshjury::report {

inline constexpr const char* circular_warning =
    "These correlations are circular: the simulated observers follow the meshes' geometric error, so they say nothing "
    "about how well a metric predicts people.";

/// Information from a study's database and meshes. For a standalone table, all members may stay empty.
struct StudyContext {
  std::string title;
  std::string method_title;

  const results::Validation* validation = nullptr;
  bool circular = false;                             ///< the observers were simulated from the meshes' geometric error
  std::map<std::string, std::string> metric_titles;  ///< by metric name; a metric without an entry is shown by name
  std::map<std::string, std::string> metric_units;
  std::vector<std::string> metrics_with_maps;
  std::vector<std::string> metric_notes;  ///< what could not be measured, and what was assumed
  ImageProvider images;

  std::string level_name = "Level";         ///< label of the threshold's level axis
  std::vector<Section> procedure_sections;  ///< sections on check trials and timing
  Paragraph setup_paragraph;      ///< the first part of the methods: material, procedure, apparatus and observers
  bool has_observer_ids = false;  ///< the researcher asked for real ids, so nothing is withheld to protect them
};

Page make_results_page(const results::Analysis& analysis, const StudyContext& context = {});

}  // namespace meshjury::report
