#pragma once

#include <string>
#include <vector>

namespace meshjury::results {

/// A note that lists observers. The ids are kept apart from its text, so that a report can replace them.
struct ObserverNote {
  struct Entry {
    std::string observer;
    std::string detail;  ///< printed in parentheses after the id; may be empty
  };

  std::string introduction;  ///< precedes the list, without the colon
  std::vector<Entry> entries;
  std::string advice;  ///< a sentence after the list; may be empty
};

}  // namespace meshjury::results
