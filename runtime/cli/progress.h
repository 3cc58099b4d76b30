#pragma once

#include <chrono>
#include <mutex>
#include <span>
#include <string_view>

#include "jrjc/sample.h"
#include "runtime/cli/terminal.h"

namespace jrjc::cli {

/// Shows progress on standard error: bars that are redrawn on a terminal, and a line now and then elsewhere.
/// A run of under half a second shows nothing.
class ProgressDisplay {
 public:
  ProgressDisplay() = default;
  ProgressDisplay(const ProgressDisplay&) = delete;
  ProgressDisplay& operator=(const ProgressDisplay&) = delete;
  ~ProgressDisplay();

  void update(std::span<const ChainProgress> chains);
  /// Prints a line above the bars, from any thread.
  void print(std::string_view line);

 private:
  using Clock = std::chrono::steady_clock;

  void erase();

  Terminal terminal_ = terminal_of(stderr);
  std::mutex mutex_;
  int lines_shown_ = 0;

  Clock::time_point start_ = Clock::now();
  Clock::time_point last_line_ = start_;
  /// Warm-up and sampling go at different speeds, so the time left is that of the phase under way.
  bool sampling_ = false;
  Clock::time_point phase_start_;
  double phase_start_share_ = -1;
};

}  // namespace jrjc::cli
