#include "runtime/jumps/move_set.h"

#include <algorithm>
#include <cmath>

#include "support/categorical.h"

namespace jrjc {
namespace {

class AutomaticMoves final : public MoveSet {
 public:
  explicit AutomaticMoves(std::vector<std::string> names) : names_(std::move(names)) {
    for (std::string& name : names_) name.insert(0, "*->").append("/auto");
  }

  [[nodiscard]] std::vector<std::string> move_names() const override { return names_; }

  void learn(std::span<EvidenceRun> pilots, std::span<const double> probabilities) override {
    // Spread evenly, so that the visits can contradict an evidence that is far too low.
    constexpr double unconditional_share = 0.1;
    pilots_ = pilots;
    std::vector<double> weights;
    for (const double probability : probabilities) {
      weights.push_back((1 - unconditional_share) * probability +
                        unconditional_share / static_cast<double>(probabilities.size()));
    }
    destinations_ = Categorical(weights);
  }

  // The current model is among the destinations: with a good fit, one jump is then an independent draw.
  bool propose(std::size_t model, std::span<const double> point, Random& random, Jump& jump) override {
    jump.destination = destinations_.draw(random);
    jump.move = jump.destination == model ? std::nullopt : std::optional(jump.destination);
    jump.log_selection = destinations_.log_probability(jump.destination);
    jump.log_reverse_selection = destinations_.log_probability(model);
    transport_.propose(pilots_[model].pilot.posterior.approximation(), point,
                       pilots_[jump.destination].pilot.posterior.approximation(), random, jump.proposal);
    return true;
  }

 private:
  std::vector<std::string> names_;
  std::span<EvidenceRun> pilots_;
  Categorical destinations_;
  Transport transport_;
};

/// Move 2i is the forward move of pair i, and move 2i + 1 its reverse.
class DeclaredMoves final : public MoveSet {
 public:
  DeclaredMoves(std::size_t models, std::vector<DeclaredPair> pairs)
      : pairs_(std::move(pairs)), weights_(pairs_.size(), 1), exits_(models), choices_(models) {
    for (std::size_t move = 0; move < 2 * pairs_.size(); ++move) {
      places_.push_back(exits_[source(move)].size());
      exits_[source(move)].push_back(move);
    }
    apply_weights();
  }

  [[nodiscard]] std::vector<std::string> move_names() const override {
    std::vector<std::string> names;
    for (const DeclaredPair& pair : pairs_) names.insert(names.end(), {pair.forward_name, pair.reverse_name});
    return names;
  }

  void learn(std::span<EvidenceRun> pilots, std::span<const double> /*probabilities*/) override {
    for (DeclaredPair& pair : pairs_) {
      pair.transition->learn(pilots[pair.from].pilot.posterior.plain_fit(),
                             pilots[pair.to].pilot.posterior.plain_fit());
    }
  }

  void reweight(std::span<const MoveTally> tallies, double target) override {
    // No move is starved, and one that was hardly tried keeps the benefit of the doubt.
    constexpr double least_weight = 0.1;
    constexpr double assumed_attempts = 3;
    for (std::size_t i = 0; i < pairs_.size(); ++i) {
      const MoveTally& forward = tallies[2 * i];
      const MoveTally& reverse = tallies[2 * i + 1];
      const double rate = (forward.probability_sum + reverse.probability_sum + assumed_attempts * target) /
                          (static_cast<double>(forward.attempts + reverse.attempts) + assumed_attempts);
      weights_[i] = std::clamp(std::sqrt(rate / target), least_weight, 1.0);
    }
    apply_weights();
  }

  bool propose(std::size_t model, std::span<const double> point, Random& random, Jump& jump) override {
    const std::size_t move = exits_[model][choices_[model].draw(random)];
    const std::size_t reverse = move ^ 1U;
    jump.move = move;
    jump.destination = source(reverse);
    jump.log_selection = choices_[model].log_probability(places_[move]);
    jump.log_reverse_selection = choices_[jump.destination].log_probability(places_[reverse]);
    return pairs_[move / 2].transition->propose(move % 2 == 0 ? Direction::Forward : Direction::Reverse,
                                                point, random, jump.proposal);
  }

  void report(std::vector<Warning>& warnings) const override {
    for (const DeclaredPair& pair : pairs_) pair.transition->report(warnings);
  }

  void transfer(Archive& archive) override {
    archive(weights_);
    archive.require(weights_.size() == pairs_.size());
    for (DeclaredPair& pair : pairs_) archive(*pair.transition);
    if (archive.loading()) apply_weights();
  }

 private:
  [[nodiscard]] std::size_t source(std::size_t move) const {
    return move % 2 == 0 ? pairs_[move / 2].from : pairs_[move / 2].to;
  }

  void apply_weights() {
    for (std::size_t model = 0; model < exits_.size(); ++model) {
      std::vector<double> weights;
      for (const std::size_t move : exits_[model]) weights.push_back(weights_[move / 2]);
      choices_[model] = Categorical(weights);
    }
  }

  std::vector<DeclaredPair> pairs_;
  std::vector<double> weights_;
  /// The moves that leave each model, and each move's place among them.
  std::vector<std::vector<std::size_t>> exits_;
  std::vector<std::size_t> places_;
  std::vector<Categorical> choices_;
};

}  // namespace

std::unique_ptr<MoveSet> automatic_moves(std::vector<std::string> model_names) {
  return std::make_unique<AutomaticMoves>(std::move(model_names));
}

std::unique_ptr<MoveSet> declared_moves(std::size_t models, std::vector<DeclaredPair> pairs) {
  return std::make_unique<DeclaredMoves>(models, std::move(pairs));
}

}  // namespace jrjc
