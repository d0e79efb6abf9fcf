#include "src/runner/pacing/frame_pacer.h"

#include <algorithm>
#include <utility>

namespace meshjury::runner {

PresentedFrame FramePacer::present_frame(bool has_changed, double duration_s) {
  const PresentedFrame frame = timing_ == SwapTiming::unsynchronized ? present_unsynchronized(has_changed, duration_s)
                                                                     : present_synchronized(has_changed, duration_s);
  last_return_s_ = chain_.get_time_s();
  return frame;
}

PresentedFrame FramePacer::present_unsynchronized(bool has_changed, double duration_s) {
  if (has_changed) chain_.paint_frame();
  const double painted_s = chain_.get_time_s();
  const double swap_start_s = std::max(deadline_s_, painted_s);
  chain_.wait_until(swap_start_s);
  const double resumed_s = chain_.get_time_s();
  if (has_changed) chain_.swap_buffers();
  deadline_s_ = swap_start_s + duration_s;
  const double onset_s = chain_.get_time_s();
  return {onset_s, (painted_s - last_return_s_) + (onset_s - resumed_s)};
}

PresentedFrame FramePacer::present_synchronized(bool has_changed, double duration_s) {
  chain_.paint_frame();
  const double cost_s = chain_.get_time_s() - last_return_s_;
  // The swap is issued within the last refresh period: early for a changed frame, as compositors latch before the
  // vertical blank, and later for an unchanged one, as input is not timestamped while the swap blocks.
  chain_.wait_until(deadline_s_ - (has_changed ? 0.75 : 0.5) * refresh_s_);
  const double swap_start_s = chain_.get_time_s();
  chain_.swap_buffers();
  const bool is_wayland = timing_ == SwapTiming::before_commit;
  const bool follows_repeat = std::exchange(was_repeated_, is_wayland && duration_s > 1.5 * refresh_s_);
  if (is_wayland && !was_repeated_) {
    // The swap has returned at the previous frame's onset or, after a repeated frame, without blocking.
    const double returned_s = chain_.get_time_s();
    const double onset_s = follows_repeat && returned_s < deadline_s_ ? deadline_s_ : returned_s + refresh_s_;
    deadline_s_ = onset_s;
    return {onset_s, cost_s};
  }
  if (was_repeated_) {
    // Swapping the same frame again blocks until the first copy is displayed.
    chain_.paint_frame();
    chain_.swap_buffers();
  }
  // A driver that queues the swap, or a monitor with a variable refresh rate, does not block.
  const double returned_s = chain_.get_time_s();
  const bool has_blocked = returned_s - swap_start_s > 0.05 * refresh_s_ && returned_s > deadline_s_ - 0.4 * refresh_s_;
  if (!has_blocked) chain_.wait_until(deadline_s_);
  const double onset_s = chain_.get_time_s();
  deadline_s_ = onset_s + duration_s;
  return {onset_s, cost_s};
}

}  // namespace meshjury::runner
