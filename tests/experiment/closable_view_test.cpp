#include <string>
#include <utility>
#include <vector>

#include "core/context.h"
#include "tests/experiment/session_driver.h"

namespace meshjury::test {

using namespace experiment;

TEST_CASE("closing: no enlarged or reviewed view submits, nor does a Confirm that is repeated as it closes") {
  const std::string common = R"("session": {"dummy_trials": 0})";
  const std::string review = common + R"(, "presentation": {"review_reference": true})";
  for (const auto& [method, settings] : std::vector<std::pair<std::string, std::string>>{
           {"ranking", common}, {"dsis", review}, {"sdsce-mark", review}, {"forced-choice", review}}) {
    const Protocol protocol = make_cube_protocol(method, settings);
    for (const Input& closing_input : std::vector<Input>{input::Confirm{}, input::Cancel{}, input::SelectView{}}) {
      CAPTURE(method);
      CAPTURE(closing_input.index());
      StudyStore store({}, protocol, StudyKind::people, Context());
      SessionDriver sitter(protocol, store);
      sitter.advance_to_question();
      sitter.send_input(input::SetValue{0, 1});
      sitter.send_input(input::Move{0, 1});
      REQUIRE(sitter.get_trial_screen().can_confirm);
      sitter.send_input(input::SelectView{0});
      sitter.advance_time(1);
      CHECK_FALSE(sitter.get_trial_screen().can_confirm);

      sitter.send_input(closing_input);
      CHECK_FALSE(sitter.get_trial_screen().selected_view);
      sitter.now_s += 1;  // a slow frame: the closed view is still on screen
      sitter.send_input(input::Confirm{});
      sitter.advance_time(0.2);
      sitter.send_input(input::Confirm{});
      CHECK(sitter.session.get_saved_trial_count() == 0);

      sitter.advance_time(0.2);
      sitter.send_input(input::Confirm{});
      CHECK(query_text(store, "SELECT count(*), sum(interrupted) FROM trials") == "1 0");
    }
  }
}

}  // namespace meshjury::test
