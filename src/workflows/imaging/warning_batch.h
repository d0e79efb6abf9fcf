#pragma once

#include <string>
#include <vector>

#include "stimuli/viewing/stimulus_validation.h"

namespace meshjury::imaging {

/// Groups identical warnings about several stimuli, so that one codec's recurring warning does not hide the others.
class WarningBatch {
 public:
  void add_warning(const std::string& id, const stimuli::StimulusWarning& warning);

  /// Appends one sentence per warning, in order of first occurrence: the most severe class to `errors`, and the rest to
  /// `warnings`.
  void append_messages(std::vector<std::string>& errors, std::vector<std::string>& warnings) const;

 private:
  struct Entry {
    stimuli::StimulusWarning warning;
    std::vector<std::string> ids;
  };

  std::vector<Entry> entries_;
};

}  // namespace meshjury::imaging
