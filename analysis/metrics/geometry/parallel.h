#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <numeric>
#include <typeindex>
#include <vector>

namespace meshjury::metrics {

/// Calls `work(begin, end)` in parallel on chunks of `chunk_size` items. The chunks do not depend on the thread count.
void parallel_for_chunks(std::size_t count, std::size_t chunk_size,
                         const std::function<void(std::size_t, std::size_t)>& work);

void invoke_in_parallel(const std::function<void()>& first, const std::function<void()>& second);

inline constexpr std::size_t default_chunk_size = 2048;

template <typename Work>
void parallel_for(std::size_t count, const Work& work) {
  parallel_for_chunks(count, default_chunk_size, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) work(i);
  });
}

template <typename ComputeValue>
auto tabulate_values(std::size_t count, const ComputeValue& compute_value) {
  std::vector<decltype(compute_value(count))> values(count);
  parallel_for(count, [&](std::size_t i) { values[i] = compute_value(i); });
  return values;
}

/// Sums `sum_chunk(begin, end)` over the chunks in order, so that rounding does not depend on the thread count.
template <typename SumChunk>
auto sum_chunks(std::size_t count, std::size_t chunk_size, const SumChunk& sum_chunk) {
  using Total = decltype(sum_chunk(count, count));
  std::vector<Total> totals((count + chunk_size - 1) / chunk_size);
  parallel_for_chunks(count, chunk_size,
                      [&](std::size_t begin, std::size_t end) { totals[begin / chunk_size] = sum_chunk(begin, end); });
  return std::accumulate(totals.begin(), totals.end(), Total{});
}

/// Caches results that are computed on first use. Threads that request a pending result help to compute it.
class LazyCache {
 public:
  LazyCache();
  ~LazyCache();
  LazyCache(const LazyCache&) = delete;
  LazyCache& operator=(const LazyCache&) = delete;

  /// Returns the cached `Result(source)`, constructing it on the first call.
  template <typename Result, typename Source>
  const Result& get_or_compute(const Source& source) const {
    return *static_cast<const Result*>(
        find_or_compute(typeid(Result), [&]() -> ErasedResult { return std::make_unique<Result>(source); }));
  }

 private:
  using ErasedResult = std::shared_ptr<const void>;
  struct Entries;

  const void* find_or_compute(std::type_index type, const std::function<ErasedResult()>& compute) const;

  std::unique_ptr<Entries> entries_;
};

}  // namespace meshjury::metrics
