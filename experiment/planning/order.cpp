#include "experiment/planning/order.h"

#include <algorithm>
#include <numeric>

#include "core/error.h"

namespace meshjury::experiment {

void require_separable_content(const Protocol& protocol, std::size_t content, std::size_t object_trial_count,
                               std::size_t total_trial_count) {
  if (!protocol.session.separate_contents || 2 * object_trial_count <= total_trial_count + 1) return;
  const std::string& object = protocol.contents[content].object;
  const auto is_other_object = [&](const Content& other) { return !other.is_training && other.object != object; };
  if (std::ranges::none_of(protocol.contents, is_other_object)) return;
  throw InputError(
      "consecutive trials must show different contents, but '{}' would have {} of an observer's {} trials. Give the "
      "other contents more stimuli, or set session.separate_contents to false",
      object, object_trial_count, total_trial_count);
}

std::vector<UnorderedTrial> shuffle_trials(const Protocol& protocol, std::vector<UnorderedTrial> trials,
                                           Random& random) {
  if (!protocol.session.separate_contents) {
    random.shuffle_items(trials);
    return trials;
  }
  const std::vector<std::size_t> object_indices = compute_object_indices(protocol);
  std::vector<std::size_t> remaining_by_object(object_indices.size());
  for (const UnorderedTrial& trial : trials) ++remaining_by_object[object_indices[trial.content]];
  std::vector<std::size_t> count_histogram(trials.size() + 1);
  for (const std::size_t count : remaining_by_object) ++count_histogram[count];
  std::size_t max_remaining = trials.size();

  for (std::size_t position = 0; position < trials.size(); ++position) {
    const std::size_t remaining = trials.size() - position;
    while (count_histogram[max_remaining] == 0) --max_remaining;
    // An object with more than half of the remaining trials must be next. In either case, half of all draws are
    // accepted.
    const auto is_allowed = [&](const UnorderedTrial& trial) {
      const std::size_t object = object_indices[trial.content];
      if (2 * max_remaining > remaining + 1) return true;
      if (2 * max_remaining > remaining) return remaining_by_object[object] == max_remaining;
      return position == 0 || object != object_indices[trials[position - 1].content];
    };
    std::size_t selected = position + random.draw_index(remaining);
    while (!is_allowed(trials[selected])) selected = position + random.draw_index(remaining);
    std::swap(trials[position], trials[selected]);
    std::size_t& count = remaining_by_object[object_indices[trials[position].content]];
    --count_histogram[count];
    ++count_histogram[--count];
  }
  return trials;
}

std::vector<UnorderedTrial> select_dummy_trials(const Protocol& protocol, const std::vector<UnorderedTrial>& pool,
                                                std::size_t count, std::optional<std::size_t> content_before,
                                                std::size_t content_after, Random& random) {
  if (count == 0 || pool.empty()) return {};
  const std::vector<std::size_t> object_indices = compute_object_indices(protocol);
  std::vector<std::size_t> queue(pool.size());
  std::iota(queue.begin(), queue.end(), 0);
  random.shuffle_items(queue);

  // The list is built backwards. A used trial moves to the back of the queue, so none repeats until all have been used.
  std::vector<UnorderedTrial> dummies;
  std::size_t next_object = object_indices[content_after];
  const auto repeats_previous_object = [&] { return content_before && object_indices[*content_before] == next_object; };
  while (dummies.size() < count || repeats_previous_object()) {
    const auto find_different_object = [&](std::size_t object) {
      return std::ranges::find_if(queue, [&](std::size_t i) {
        return object_indices[pool[i].content] != next_object && object_indices[pool[i].content] != object;
      });
    };
    // The first dummy must also differ from the preceding trial. That needs an extra dummy only if there are two
    // objects.
    const bool is_first_dummy = content_before && dummies.size() + 1 == count;
    auto other = find_different_object(is_first_dummy ? object_indices[*content_before] : next_object);
    if (other == queue.end()) other = find_different_object(next_object);
    if (other == queue.end() && dummies.size() >= count) break;
    const auto selected = other == queue.end() ? queue.begin() : other;
    dummies.push_back(pool[*selected]);
    dummies.back().role = Role::dummy;
    next_object = object_indices[dummies.back().content];
    std::rotate(selected, selected + 1, queue.end());
  }
  std::ranges::reverse(dummies);
  return dummies;
}

}  // namespace meshjury::experiment
