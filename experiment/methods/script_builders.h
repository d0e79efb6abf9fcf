#pragma once

// Building blocks shared by the methods: scales, units, panels and phases.

#include "experiment/model/diagnostics.h"
#include "experiment/model/method.h"

namespace meshjury::experiment {

/// `labels` is the key of a '|'-separated list in Protocol::words.
Scale make_graded_scale(const Protocol& protocol, std::string_view labels, double low);
Scale make_continuous_scale(const Protocol& protocol, std::string_view labels);

std::vector<Unit> make_version_units(const Protocol& protocol, const Content& content);
std::vector<Unit> make_competitor_units(const Protocol& protocol, const Content& content);
std::vector<Unit> make_hidden_reference_units(const Protocol& protocol, const Content& content);

inline constexpr std::size_t max_pair_competitors = 1000;

/// Returns all pairs that are not excluded, ordered so that any contiguous range uses the competitors about equally
/// often.
std::vector<Unit> make_pair_units(const Protocol& protocol, const Content& content);

/// Partitions the versions into as few and as equally sized groups as `max_items` allows, each with the reference if it
/// competes.
std::vector<Unit> partition_into_screens(const Protocol& protocol, const Content& content, std::size_t max_items);

/// Returns one panel per slot. An explicit reference is labelled as the reference, and the others with letters.
std::vector<Panel> make_lettered_panels(const Protocol& protocol, const Trial& trial);
std::vector<Panel> make_reference_and_test_panels(const Protocol& protocol);

/// Returns `panels` without the explicit reference, if there is one.
std::vector<Panel> select_judged_panels(const Protocol& protocol, std::vector<Panel> panels);

Phase make_grey_interval(const Protocol& protocol);

/// Returns phases that show `panels` for `show_s`, sequentially or side by side as the protocol specifies, `run_count`
/// times, followed by the vote. Simultaneous panels are self-paced if `self_paced` is set, or with free interaction or
/// a minimum viewing time.
std::vector<Phase> make_show_and_vote_phases(const Protocol& protocol, const Trial& trial,
                                             const std::vector<Panel>& panels, int run_count = 1,
                                             bool self_paced = false);

/// Assigns the answer's single value to the stimulus in the last slot.
std::vector<Score> score_last_slot(const Protocol& protocol, const Trial& trial, const Answer& answer);

/// Warns if timing.show_s is set although the method's script has no timed showing.
void warn_unused_show_duration(const Protocol& protocol, Diagnostics& diagnostics);

}  // namespace meshjury::experiment
