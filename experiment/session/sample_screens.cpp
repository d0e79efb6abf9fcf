#include <set>

#include "experiment/model/screen.h"
#include "experiment/planning/selection.h"
#include "experiment/session/answering.h"
#include "experiment/session/pages.h"
#include "experiment/session/trial_view.h"

namespace meshjury::experiment {
namespace {

void add_page_samples(const Protocol& protocol, std::vector<Screen>& screens) {
  screens.emplace_back(make_observer_id_form(protocol));
  if (!protocol.session.questionnaire.empty()) screens.emplace_back(make_questionnaire_form(protocol));
  if (!protocol.session.consent.empty()) screens.emplace_back(make_text_page(protocol, Page::consent, {}));
  for (std::size_t page = 0; page < protocol.session.instructions.size(); ++page) {
    screens.emplace_back(make_text_page(protocol, Page::instructions, {.instructions_page = page}));
  }
  for (const Page page : {Page::same_person, Page::already_finished, Page::training_done, Page::rest,
                          Page::sitting_done, Page::thanks, Page::paused, Page::quit}) {
    screens.emplace_back(make_text_page(protocol, page, {.observer = "p01"}));
  }
}

void add_trial_samples(const Protocol& protocol, const Trial& trial, std::vector<Screen>& screens) {
  const Script script = protocol.method->build_script(protocol, trial);
  const Answer answer = make_blank_answer(script.question);
  for (std::size_t phase = 0; phase < script.phases.size(); ++phase) {
    const TrialScreen default_screen = make_trial_screen(protocol, trial, script, {.phase = phase}, answer);
    screens.emplace_back(default_screen);
    if (!default_screen.view_labels.empty())
      screens.emplace_back(make_trial_screen(protocol, trial, script, {.phase = phase, .selected_view = 0}, answer));
  }
}

}  // namespace

std::vector<Screen> make_sample_screens(const Protocol& protocol) {
  std::vector<Screen> screens;
  add_page_samples(protocol, screens);
  Random random(protocol.seed);
  for (const bool training : {false, true}) {
    std::set<std::pair<std::string_view, std::size_t>> layouts;
    for (const UnorderedTrial& unordered_trial : enumerate_trials(protocol, training, random)) {
      const Content& content = protocol.contents[unordered_trial.content];
      if (!layouts.emplace(content.viewing_json, unordered_trial.unit.size()).second) continue;
      add_trial_samples(
          protocol,
          {unordered_trial.role, unordered_trial.content, make_trial_slots(protocol, content, unordered_trial.unit)},
          screens);
    }
  }
  return screens;
}

}  // namespace meshjury::experiment
