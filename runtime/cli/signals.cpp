#include "runtime/cli/signals.h"

#include <unistd.h>
#include <csignal>
#include <string_view>

#include "runtime/cli/commands.h"

namespace jrjc::cli {
namespace {

// A signal handler can reach nothing but static storage.
constinit std::atomic<bool> deferred = false;
constinit std::atomic<bool> requested = false;

void stop(int /*signal*/) {
  requested = true;
  if (deferred) return;
  constexpr std::string_view message = "jrjc: interrupted\n";
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, message.data(), message.size());
  _exit(static_cast<int>(ExitStatus::Interrupted));
}

}  // namespace

void handle_signals() {
  std::signal(SIGINT, stop);
  std::signal(SIGTERM, stop);
  // nohup has asked for it to be ignored.
  if (std::signal(SIGHUP, SIG_IGN) != SIG_IGN) std::signal(SIGHUP, stop);
  std::signal(SIGXFSZ, SIG_IGN);
}

void defer_signals() {
  if (!deferred.exchange(true)) std::signal(SIGPIPE, SIG_IGN);
}

const std::atomic<bool>& stop_requested() { return requested; }

}  // namespace jrjc::cli
