#pragma once

// The rules of each kind of response.

#include "experiment/model/input.h"
#include "experiment/model/script.h"
#include "experiment/model/trial.h"

namespace meshjury::experiment {

/// Returns an answer with no value set, except that a ranking has its initial order.
Answer make_blank_answer(const Question& question);

bool is_answer_complete(const Question& question, const Answer& answer);

/// Sets one value of `answer`, rounded to an integer. An out-of-range grade or choice is ignored.
void set_answer_value(const Question& question, const Scale& scale, const input::SetValue& input, Answer& answer);

void move_item(const input::Move& move, Answer& answer);

/// Returns the item indices of a ranking, sorted by their current rank.
std::vector<std::size_t> get_items_by_rank(const Answer& answer);

}  // namespace meshjury::experiment
