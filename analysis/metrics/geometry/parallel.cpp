#include "analysis/metrics/geometry/parallel.h"

#include <algorithm>
#include <map>
#include <mutex>

#include <tbb/collaborative_call_once.h>
#include <tbb/parallel_for.h>

namespace meshjury::metrics {

void parallel_for_chunks(std::size_t count, std::size_t chunk_size,
                         const std::function<void(std::size_t, std::size_t)>& work) {
  if (count == 0) return;
  if (count <= chunk_size) return work(0, count);
  tbb::parallel_for(
      std::size_t{0}, count, chunk_size, [&](std::size_t begin) { work(begin, std::min(count, begin + chunk_size)); },
      tbb::simple_partitioner());
}

void invoke_in_parallel(const std::function<void()>& first, const std::function<void()>& second) {
  parallel_for_chunks(2, 1, [&](std::size_t task_index, std::size_t) { (task_index == 0 ? first : second)(); });
}

struct LazyCache::Entries {
  struct Entry {
    tbb::collaborative_once_flag computed;
    ErasedResult result;
  };
  std::mutex mutex;
  std::map<std::type_index, Entry> by_type;
};

LazyCache::LazyCache() : entries_(std::make_unique<Entries>()) {}
LazyCache::~LazyCache() = default;

const void* LazyCache::find_or_compute(std::type_index type, const std::function<ErasedResult()>& compute) const {
  std::unique_lock lock(entries_->mutex);
  Entries::Entry& entry = entries_->by_type[type];
  lock.unlock();
  tbb::collaborative_call_once(entry.computed, [&] {
    // Use an isolated context, so that cancelling the caller's work cannot leave a partial result in the cache.
    tbb::task_group_context context(tbb::task_group_context::isolated);
    tbb::parallel_for(0, 1, [&](int) { entry.result = compute(); }, context);
  });
  return entry.result.get();
}

}  // namespace meshjury::metrics
