#pragma once

#include <atomic>

namespace jrjc::cli {

/// Ctrl-C, SIGTERM and the loss of the terminal end the program at once, with status 130. A limit on file
/// size becomes a failed write.
void handle_signals();

/// From now on there is work to save, so those signals only set `stop_requested`, and a closed pipe is a
/// failed write.
void defer_signals();

const std::atomic<bool>& stop_requested();

}  // namespace jrjc::cli
