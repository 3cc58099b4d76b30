#include "runtime/jumps/sampler.h"

#include <algorithm>
#include <cmath>

#include "runtime/kernels/explain_wall.h"
#include "support/whole_within.h"

namespace jrjc {

Stage Stage::once(const std::function<void(Random&)>& work) {
  return steps(1, [work](std::int64_t /*call*/, Random& random) { work(random); });
}

Stage Stage::steps(std::int64_t count, const std::function<void(std::int64_t, Random&)>& step) {
  return {count, [count, step](std::int64_t call, Random& random) {
            step(call, random);
            return static_cast<double>(call + 1) / static_cast<double>(count);
          }};
}

Sampler::Sampler(std::unique_ptr<SpaceChain> chain)
    : chain_(std::move(chain)), stages_(chain_->warm_up_stages()), plan_(chain_->move_kinds()) {
  for (const Stage& stage : stages_)
    window_iterations_ += stage.advance ? 0 : static_cast<double>(stage.length);
  chain_->reweight(plan_.weights());
}

double Sampler::warm_up_progress() const {
  if (stage_ == stages_.size()) return 1;
  double done = share_ * static_cast<double>(stages_[stage_].length);
  double total = 1;
  for (std::size_t i = 0; i < stages_.size(); ++i) {
    total += static_cast<double>(stages_[i].length);
    if (i < stage_) done += static_cast<double>(stages_[i].length);
  }
  return done / total;
}

void Sampler::warm_up(Random& random) {
  const Stage& stage = stages_[stage_];
  if (stage.advance) {
    share_ = stage.advance(calls_++, random);
  } else {
    iterate(random);
    ++adapted_iterations_;
    share_ = static_cast<double>(++calls_) / static_cast<double>(stage.length);
  }
  if (share_ < 1) return;
  if (!stage.advance) {
    plan_.update(chain_->demands(plan_.rates()),
                 static_cast<double>(health_.evaluations) / static_cast<double>(health_.steps));
    chain_->reweight(plan_.weights());
    health_ = {};
  }
  ++stage_;
  share_ = 0;
  calls_ = 0;
}

StepInfo Sampler::iterate(Random& random) {
  const double progress = stage_ < stages_.size() ? adapted_iterations_ / window_iterations_ : 1;
  const double rounds = plan_.rounds();
  const double passes = stage_ < stages_.size() ? 1 : chain_->passes_per_draw();
  StepInfo step;
  for (double round = 0; round < passes * rounds; ++round) {
    for (std::size_t kind = 0; kind < plan_.kinds(); ++kind) {
      for (std::int64_t left = round_at_random(plan_.attempts(kind) / rounds, random); left > 0; --left) {
        if (const std::optional<Attempt> attempt = chain_->attempt(kind, random)) plan_.count(kind, *attempt);
      }
    }
    step = chain_->step(random, progress);
    health_.add(step);
    if (step.left_support && stage_ == stages_.size()) count_exit();
  }
  return step;
}

void Sampler::count_exit() {
  // A few may be overflows, and from some points no wall is in sight.
  constexpr std::int64_t exits_per_search = 10;
  constexpr std::int64_t most_searches = 5;
  if (++exits_ % exits_per_search != 0 || exits_ > most_searches * exits_per_search || !wall_.empty()) return;
  const Position at = position();
  wall_ = explain_wall(*at.evaluator, at.point);
}

void Sampler::report(ChainRecord& record) const {
  record.health = health_;
  record.moves = plan_.counts();
  chain_->report(record);
  if (!wall_.empty()) record.warnings.push_back({wall_, false, "wall"});
}

void Sampler::transfer(Archive& archive) {
  archive(stage_, calls_, share_, adapted_iterations_, plan_, health_, exits_, wall_, *chain_);
  if (!archive.loading()) return;
  archive.require(stage_ <= stages_.size() && calls_ >= 0 && share_ >= 0 && share_ < 1 &&
                  adapted_iterations_ >= 0 && adapted_iterations_ <= window_iterations_);
  for (const Stage& stage : std::span(stages_).first(stage_)) archive.require(stage.ensures());
  chain_->reweight(plan_.weights());
}

}  // namespace jrjc
