#include "runtime/cli/progress.h"

#include <fmt/format.h>
#include <algorithm>
#include <cmath>
#include <utility>

namespace jrjc::cli {
namespace {

using Seconds = std::chrono::duration<double>;

constexpr Seconds silence(0.5);
/// Between plain lines. Within these bounds it is a tenth of the time so far, so that a log stays short.
constexpr Seconds least_interval(10), most_interval(600);
constexpr std::size_t most_bars = 12;

double share_drawn(const ChainProgress& chain) {
  return chain.planned_draws == 0
             ? 1
             : static_cast<double>(chain.draws) / static_cast<double>(chain.planned_draws);
}

std::string duration_text(double seconds) {
  if (seconds < 90) return fmt::format("{:.0f} s", std::ceil(seconds));
  return seconds < 5400 ? fmt::format("{:.0f} min", seconds / 60) : fmt::format("{:.1f} h", seconds / 3600);
}

std::string bar(const ChainProgress& chain, bool colour) {
  constexpr int width = 30;
  const bool warming = chain.warm_up < 1;
  const auto filled = static_cast<std::size_t>(width * (warming ? chain.warm_up : share_drawn(chain)));
  std::string marks = fmt::format("{:<{}}", std::string(filled, warming ? '-' : '#'), width);
  if (colour) marks = fmt::format("\x1b[{}m{}\x1b[0m", warming ? 33 : 36, marks);
  return fmt::format(
      "chain {:<3} [{}] {}\n", chain.chain, marks,
      warming ? "warming up" : fmt::format("{} of {} draws", chain.draws, chain.planned_draws));
}

}  // namespace

ProgressDisplay::~ProgressDisplay() { erase(); }

void ProgressDisplay::erase() {
  if (lines_shown_ > 0) show(fmt::format("\r\x1b[{}A\x1b[J", std::exchange(lines_shown_, 0)));
}

void ProgressDisplay::print(std::string_view line) {
  const std::scoped_lock lock(mutex_);
  erase();
  show_line(line);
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
  const Seconds elapsed = now - start_;
  const Seconds interval = std::clamp(elapsed / 10, least_interval, most_interval);
  if (terminal_.capable ? elapsed < silence : now - last_line_ < interval) return;

  std::string status = fmt::format("{} {:.0f}%", sampling ? "sampling" : "warm-up", std::floor(100 * share));
  if (sampling && share >= 1) {
    status = "summarising";
  } else if (share > phase_start_share_) {
    const double left = Seconds(now - phase_start_).count() * (1 - share) / (share - phase_start_share_);
    status += fmt::format(", about {} {}", duration_text(left), sampling ? "left" : "until sampling");
  }
  std::string text;
  for (const ChainProgress& chain :
       chains.first(terminal_.capable && chains.size() <= most_bars ? chains.size() : 0)) {
    text += bar(chain, terminal_.colour);
  }
  text += status + '\n';
  const std::scoped_lock lock(mutex_);
  erase();
  // A line that wrapped would not be erased whole, so wrapping is switched off meanwhile.
  show(terminal_.capable ? fmt::format("\x1b[?7l{}\x1b[?7h", text) : text);
  last_line_ = now;
  if (terminal_.capable) lines_shown_ = static_cast<int>(std::ranges::count(text, '\n'));
}

}  // namespace jrjc::cli
