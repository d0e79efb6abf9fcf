#pragma once

#include <cstddef>

#include "core/platform/platform.h"

namespace meshjury {

/// Calls reserve() and requests huge pages, for an array that may be large and is filled immediately. The page faults
/// can otherwise take longer than computing the contents.
template <typename Container>
void reserve_huge_pages(Container& container, std::size_t count) {
  container.reserve(count);
  prefer_huge_pages(container.data(), container.capacity() * sizeof *container.data());
}

}  // namespace meshjury
