#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

#include "core/setting.h"

namespace meshjury {

/// Thrown from within a library call whose context was cancelled.
class CancelledError : public std::runtime_error {
 public:
  CancelledError() : std::runtime_error("cancelled") {}
};

struct ProgressState {
  std::string_view label;
  std::size_t completed_count = 0;
  std::size_t total_count = 0;
  std::chrono::steady_clock::time_point start_time;
};

/// A library's only connection to its front end: diagnostics, progress, cancellation and the names of settings. This
/// base class discards all reports and is never cancelled. Every member must be thread-safe.
class Context {
 public:
  virtual ~Context() = default;

  /// Reports something that the user should check. The same `message` may be reported more than once.
  virtual void report_warning(std::string_view /*message*/) const {}

  /// Reports what was done, such as the path of a file that was written.
  virtual void report_note(std::string_view /*message*/) const {}

  /// Reports one more completed step. A task's last report has `completed_count` equal to `total_count`.
  virtual void report_progress(const ProgressState& /*state*/) const {}

  [[nodiscard]] virtual bool is_cancelled() const { return false; }

  /// Returns what this front end calls `setting`, for messages that tell the user what to change.
  [[nodiscard]] virtual std::string get_setting_name(Setting setting) const {
    return "the setting '" + std::string(setting.key) + "'";
  }

  void throw_if_cancelled() const {
    if (is_cancelled()) throw CancelledError();
  }
};

/// Counts the steps of one long task and reports them to `context`, which must outlive it.
class ProgressTask {
 public:
  ProgressTask(const Context& context, std::string label, std::size_t total_count)
      : context_(context), label_(std::move(label)), total_count_(total_count) {}
  ~ProgressTask() { context_.report_progress({label_, total_count_, total_count_, start_time_}); }
  ProgressTask(const ProgressTask&) = delete;
  ProgressTask& operator=(const ProgressTask&) = delete;

  /// Thread-safe. Throws CancelledError if the context was cancelled.
  void complete_step() {
    if (const std::size_t count = ++completed_count_; count < total_count_) {
      context_.report_progress({label_, count, total_count_, start_time_});
    }
    context_.throw_if_cancelled();
  }

 private:
  const Context& context_;
  std::string label_;
  std::size_t total_count_;
  std::atomic<std::size_t> completed_count_ = 0;
  std::chrono::steady_clock::time_point start_time_ = std::chrono::steady_clock::now();
};

}  // namespace meshjury
