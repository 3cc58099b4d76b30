#include "runtime/cli/progress.h"

#include <fmt/format.h>
#include <unistd.h>
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>

namespace jrjc::cli {
namespace {

using Seconds = std::chrono::duration<double>;

constexpr Seconds silence(0.5);
constexpr Seconds line_interval(10);
constexpr std::size_t most_bars = 12;

/// A run goes on when nobody reads its progress any more.
void show(std::string_view text) { static_cast<void>(std::fwrite(text.data(), 1, text.size(), stderr)); }

bool is_capable_terminal() {
  const char* kind = std::getenv("TERM");
  return isatty(STDERR_FILENO) != 0 && kind != nullptr && std::string_view(kind) != "dumb";
}

double share_drawn(const ChainProgress& chain) {
  return chain.planned_draws == 0
             ? 1
             : static_cast<double>(chain.draws) / static_cast<double>(chain.planned_draws);
}

std::string duration_text(double seconds) {
  if (seconds < 90) return fmt::format("{:.0f} s", std::ceil(seconds));
  return seconds < 5400 ? fmt::format("{:.0f} min", seconds / 60) : fmt::format("{:.1f} h", seconds / 3600);
}

std::string bar(const ChainProgress& chain) {
  constexpr int width = 24;
  const bool warming = chain.warm_up < 1;
  const auto filled = static_cast<std::size_t>(width * (warming ? chain.warm_up : share_drawn(chain)));
  return fmt::format(
      "chain {:<3} [{:<{}}] {}\n", chain.chain, std::string(filled, warming ? '-' : '#'), width,
      warming ? "warming up" : fmt::format("{} of {} draws", chain.draws, chain.planned_draws));
}

}  // namespace

ProgressDisplay::ProgressDisplay() : on_terminal_(is_capable_terminal()) {}

ProgressDisplay::~ProgressDisplay() { erase(); }

void ProgressDisplay::erase() {
  for (; lines_shown_ > 0; --lines_shown_) show("\r\x1b[A\x1b[J");
}

void ProgressDisplay::print(std::string_view line) {
  const std::scoped_lock lock(mutex_);
  erase();
  show(fmt::format("{}\n", line));
}

void ProgressDisplay::update(std::span<const ChainProgress> chains) {
  const Clock::time_point now = Clock::now();
  const bool sampling =
      std::ranges::all_of(chains, [](const ChainProgress& chain) { return chain.warm_up >= 1; });
  double share = 0;
  for (const ChainProgress& chain : chains) share += (sampling ? share_drawn(chain) : chain.warm_up);
  share /= static_cast<double>(chains.size());
  if (phase_start_share_ < 0 || sampling != sampling_) {
    sampling_ = sampling;
    phase_start_ = now;
    phase_start_share_ = share;
  }
  if (on_terminal_ ? now - start_ < silence : now - last_line_ < line_interval) return;

  std::string status = fmt::format("{} {:.0f}%", sampling ? "sampling" : "warm-up", std::floor(100 * share));
  if (share > phase_start_share_) {
    const double left = Seconds(now - phase_start_).count() * (1 - share) / (share - phase_start_share_);
    status += fmt::format(", about {} left", duration_text(left));
  }
  std::string text;
  for (const ChainProgress& chain :
       chains.first(on_terminal_ && chains.size() <= most_bars ? chains.size() : 0)) {
    text += bar(chain);
  }
  text += status + '\n';
  const std::scoped_lock lock(mutex_);
  erase();
  show(text);
  last_line_ = now;
  if (on_terminal_) lines_shown_ = static_cast<int>(std::ranges::count(text, '\n'));
}

}  // namespace jrjc::cli
