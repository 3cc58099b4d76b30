#include "runtime/jumps/transition.h"

#include <cmath>
#include <numbers>

#include "runtime/approx/fit.h"
#include "support/host_boundary.h"

namespace jrjc {
namespace {

/// Draws the coordinates that only one end of an exchange has.
class Births {
 public:
  explicit Births(Exchange::End end) : end_(std::move(end)), values_(end_.learned.size()) {
    for (const Exchange::NormalBirth& birth : end_.normal) {
      log_constant_ -= std::log(birth.sd * std::sqrt(2 * std::numbers::pi));
    }
  }

  [[nodiscard]] std::size_t dimension() const { return end_.dimension; }

  void learn(const Mixture& approximation) {
    if (!end_.learned.empty()) conditional_ = condition(approximation, end_.learned);
  }

  /// `point` has its copied coordinates.
  void draw(Random& random, std::span<double> point) {
    for (const Exchange::NormalBirth& birth : end_.normal) {
      point[birth.coordinate] = birth.mean + birth.sd * random.normal();
    }
    if (end_.learned.empty()) return;
    conditional_.residual.draw(random, values_);
    for (const std::size_t coordinate : end_.learned) point[coordinate] = 0;
    for (std::size_t i = 0; i < values_.size(); ++i) point[end_.learned[i]] = values_[i] + shift(i, point);
  }

  double log_density(std::span<const double> point) {
    double result = log_constant_;
    for (const Exchange::NormalBirth& birth : end_.normal) {
      const double standard = (point[birth.coordinate] - birth.mean) / birth.sd;
      result -= 0.5 * standard * standard;
    }
    if (end_.learned.empty()) return result;
    for (std::size_t i = 0; i < values_.size(); ++i) values_[i] = point[end_.learned[i]] - shift(i, point);
    return result + conditional_.residual.log_density(values_);
  }

 private:
  [[nodiscard]] double shift(std::size_t row, std::span<const double> point) const {
    double sum = 0;
    for (std::size_t j = 0; j < point.size() && !conditional_.slopes.empty(); ++j) {
      sum += conditional_.slopes[row * point.size() + j] * (point[j] - conditional_.centre[j]);
    }
    return sum;
  }

  Exchange::End end_;
  double log_constant_ = 0;
  ConditionalNormal conditional_;
  std::vector<double> values_;
};

class ExchangeTransition final : public Transition {
 public:
  explicit ExchangeTransition(Exchange exchange)
      : copies_(std::move(exchange.copies)), from_(std::move(exchange.from)), to_(std::move(exchange.to)) {}

  void learn(const Mixture& from, const Mixture& to) override {
    from_.learn(from);
    to_.learn(to);
  }

  bool propose(Direction direction, std::span<const double> point, Random& random,
               Proposal& proposal) override {
    const bool forward = direction == Direction::Forward;
    Births& source = forward ? from_ : to_;
    Births& destination = forward ? to_ : from_;
    proposal.point.resize(destination.dimension());
    for (const auto& [from, to] : copies_) proposal.point[forward ? to : from] = point[forward ? from : to];
    destination.draw(random, proposal.point);
    proposal.terms = {.log_forward = destination.log_density(proposal.point),
                      .log_reverse = source.log_density(point)};
    return true;
  }

 private:
  std::vector<std::pair<std::size_t, std::size_t>> copies_;
  Births from_, to_;
};

class HostTransition final : public Transition {
 public:
  HostTransition(HostMove move, std::size_t from_dimension, std::size_t to_dimension)
      : move_(std::move(move)), from_dimension_(from_dimension), to_dimension_(to_dimension) {}

  bool propose(Direction direction, std::span<const double> point, Random& random,
               Proposal& proposal) override {
    const bool forward = direction == Direction::Forward;
    proposal.point.assign(forward ? to_dimension_ : from_dimension_, 0);
    RandomStream stream(random);
    const auto terms = (forward ? move_.forward : move_.reverse)(point, stream, proposal.point);
    proposal.terms = terms.value_or(ProposalTerms());
    return terms.has_value();
  }

 private:
  HostMove move_;
  std::size_t from_dimension_, to_dimension_;
};

}  // namespace

double RandomStream::uniform() {
  const ArithmeticScope scope;
  return random_->uniform();
}

double RandomStream::normal() {
  const ArithmeticScope scope;
  return random_->normal();
}

std::size_t RandomStream::index(std::size_t count) {
  const ArithmeticScope scope;
  return random_->index(count);
}

std::unique_ptr<Transition> make_transition(Exchange exchange) {
  return std::make_unique<ExchangeTransition>(std::move(exchange));
}

std::unique_ptr<Transition> make_transition(HostMove move, std::size_t from_dimension,
                                            std::size_t to_dimension) {
  return std::make_unique<HostTransition>(std::move(move), from_dimension, to_dimension);
}

}  // namespace jrjc
