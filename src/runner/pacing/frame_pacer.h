#pragma once

#include <limits>

namespace meshjury::runner {

/// What the return of a buffer swap says about the frame.
enum class SwapTiming {
  unsynchronized,  ///< no vsync: the frame is displayed at once
  after_flip,      ///< the swap returns when the frame is displayed
  before_commit    ///< Wayland: the swap waits for the previous frame, commits this one and returns
};

/// The clock and the buffers that a FramePacer drives.
class SwapChain {
 public:
  virtual ~SwapChain() = default;

  [[nodiscard]] virtual double get_time_s() const = 0;
  /// Returns at once if `time_s` has passed.
  virtual void wait_until(double time_s) = 0;
  /// Paints the current frame into the back buffer, and returns when rendering has finished.
  virtual void paint_frame() = 0;
  virtual void swap_buffers() = 0;
};

struct PresentedFrame {
  double onset_s = 0;  ///< up to one refresh in the future with SwapTiming::before_commit
  double cost_s = 0;   ///< the time since the previous frame that was not spent waiting
};

/// Displays each frame when the previous one's duration has elapsed, however early its rendering finishes.
class FramePacer {
 public:
  FramePacer(SwapChain& chain, SwapTiming timing, double refresh_s)
      : chain_(chain), timing_(timing), refresh_s_(refresh_s), last_return_s_(chain.get_time_s()) {}

  /// Paints and displays a frame that is to last `duration_s`, a multiple of the refresh period. `has_changed` says
  /// whether it differs from the frame on screen.
  PresentedFrame present_frame(bool has_changed, double duration_s);

 private:
  PresentedFrame present_unsynchronized(bool has_changed, double duration_s);
  PresentedFrame present_synchronized(bool has_changed, double duration_s);

  SwapChain& chain_;
  SwapTiming timing_;
  double refresh_s_;
  double last_return_s_;
  bool was_repeated_ = false;                                     // whether the last frame was swapped twice
  double deadline_s_ = -std::numeric_limits<double>::infinity();  // when the next swap is expected to return
};

}  // namespace meshjury::runner
