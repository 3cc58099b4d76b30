#include "runtime/spaces/subset/subset_prior.h"

#include <fmt/format.h>
#include <algorithm>
#include <cmath>
#include <functional>
#include <unordered_map>

#include "support/names.h"

namespace jrjc::family {
namespace {

constexpr std::int64_t most_candidates = 1'000'000;

class CandidateNames {
 public:
  CandidateNames(const JsonNode& candidates, std::vector<std::string>& names) {
    const bool is_count = candidates.kind == JsonNode::Kind::Number;
    const auto count = is_count ? candidates.integer() : std::ssize(candidates.elements());
    if (count < 1 || count > most_candidates)
      candidates.refuse(fmt::format("expected from 1 to {} candidates, found {}", most_candidates, count));
    for (std::size_t i = 0; i < static_cast<std::size_t>(count); ++i) {
      const JsonNode& node = is_count ? candidates : candidates.children[i];
      const std::string& name = names.emplace_back(is_count ? std::to_string(i + 1) : node.string());
      if (!is_plain_name(name) || name == "(none)")
        node.refuse("a candidate's name must be plain text, and not (none)");
      if (!positions_.emplace(name, i).second)
        node.refuse(fmt::format("a second candidate named '{}'", name));
    }
    for (const JsonNode& node : candidates.children) {
      const std::string& name = node.text;
      for (std::size_t plus = name.find('+'); plus < name.size() - 1; plus = name.find('+', plus + 1)) {
        if (!positions_.contains(name.substr(0, plus))) continue;
        node.refuse(
            fmt::format("'{}' could be mistaken for a model that has '{}', since '+' joins candidates", name,
                        name.substr(0, plus)));
      }
    }
  }

  [[nodiscard]] Candidate named(const std::string& name, const JsonNode& where) const {
    const auto found = positions_.find(name);
    if (found == positions_.end()) where.refuse(fmt::format("there is no candidate '{}'", printable(name)));
    return found->second;
  }

  /// By name, or by position from 1.
  [[nodiscard]] Candidate find(const JsonNode& node) const {
    if (node.kind != JsonNode::Kind::Number) return named(node.string(), node);
    if (node.integer() < 1 || node.integer() > std::ssize(positions_))
      node.refuse(fmt::format("expected a candidate's name, or a position from 1 to {}", positions_.size()));
    return static_cast<Candidate>(node.integer() - 1);
  }

 private:
  std::unordered_map<std::string, Candidate> positions_;
};

/// Candidates that require each other could never enter one at a time.
void refuse_cycles(const JsonNode& requirements, const SubsetPrior& prior) {
  std::vector<std::size_t> waiting(prior.candidates());
  std::vector<Candidate> ready;
  for (Candidate candidate = 0; candidate < waiting.size(); ++candidate) {
    waiting[candidate] = prior.parents[candidate].size();
    if (waiting[candidate] == 0) ready.push_back(candidate);
  }
  for (std::size_t i = 0; i < ready.size(); ++i) {
    for (const Candidate child : prior.children[ready[i]]) {
      if (--waiting[child] == 0) ready.push_back(child);
    }
  }
  if (ready.size() == waiting.size()) return;
  const auto stuck = static_cast<Candidate>(std::ranges::max_element(waiting) - waiting.begin());
  requirements.refuse(
      fmt::format("what '{}' requires runs in a circle; make candidates that only enter "
                  "together one candidate",
                  prior.names[stuck]));
}

void read_requirements(const JsonNode& requirements, const CandidateNames& names, SubsetPrior& prior) {
  for (const JsonNode& entry : requirements.members()) {
    const Candidate child = names.named(entry.key, entry);
    const bool is_list = entry.kind == JsonNode::Kind::Array;
    for (const JsonNode& node : is_list ? std::span(entry.children) : std::span(&entry, 1)) {
      const Candidate parent = names.find(node);
      if (prior.is_forced[parent] != 0 || std::ranges::count(prior.parents[child], parent) > 0) continue;
      if (prior.is_forced[child] != 0)
        node.refuse(fmt::format("'{}' is in \"always\", so what it requires must be too", entry.key));
      prior.parents[child].push_back(parent);
      prior.children[parent].push_back(child);
    }
  }
  refuse_cycles(requirements, prior);
}

/// Returns a size beyond which there is no mass to speak of.
std::size_t read_bernoulli(const JsonNode& node, SubsetPrior& prior) {
  node.allow_only({"type", "probability"});
  const JsonNode& given = node.at("probability");
  const bool is_list = given.kind == JsonNode::Kind::Array;
  if (is_list && given.children.size() != prior.candidates()) {
    given.refuse(fmt::format("expected one probability, or one for each of the {} candidates; found {}",
                             prior.candidates(), given.children.size()));
  }
  double expected = 0;
  for (Candidate candidate = 0; candidate < prior.candidates(); ++candidate) {
    const JsonNode& entry = is_list ? given.children[candidate] : given;
    const double probability = prior.is_forced[candidate] != 0 ? 1 : entry.number();
    expected += prior.inclusion_probabilities.emplace_back(probability);
    if (prior.is_forced[candidate] != 0) continue;
    if (!(probability > 0 && probability < 1))
      entry.refuse("expected a probability above 0 and below 1; \"always\" forces a candidate in");
    prior.log_odds[candidate] = std::log(probability) - std::log1p(-probability);
  }
  return static_cast<std::size_t>(expected + 10 * std::sqrt(expected) + 30);
}

void read_beta_binomial(const JsonNode& node, SubsetPrior& prior) {
  node.allow_only({"type", "a", "b"});
  for (const JsonNode* shape : {&node.at("a"), &node.at("b")}) {
    if (!(shape->number() > 0)) shape->refuse("expected a positive number");
  }
  for (std::size_t size = prior.always.size(); size < prior.max_size; ++size) {
    prior.by_size[size + 1] =
        prior.by_size[size] +
        std::log(node.at("a").number() + static_cast<double>(size - prior.always.size())) -
        std::log(node.at("b").number() + static_cast<double>(prior.candidates() - size - 1));
  }
}

/// Where all free candidates are alike, they share the expected size. Otherwise the probabilities that the
/// user gave stand only if nothing cuts the prior.
void settle_inclusion(SubsetPrior& prior) {
  std::vector<double> odds;
  for (Candidate candidate = 0; candidate < prior.candidates(); ++candidate) {
    if (prior.is_forced[candidate] == 0) odds.push_back(prior.log_odds[candidate]);
  }
  const bool related = !std::ranges::all_of(prior.parents, &std::vector<Candidate>::empty);
  if (related || std::ranges::adjacent_find(odds, std::not_equal_to()) != odds.end()) {
    if (related || prior.max_size < prior.candidates()) prior.inclusion_probabilities.clear();
    return;
  }
  double expected = 0;
  for (std::size_t size = prior.always.size(); size < prior.size_probabilities.size(); ++size)
    expected += static_cast<double>(size - prior.always.size()) * prior.size_probabilities[size];
  prior.inclusion_probabilities.assign(prior.candidates(), expected / static_cast<double>(odds.size()));
  for (const Candidate candidate : prior.always) prior.inclusion_probabilities[candidate] = 1;
}

}  // namespace

bool SubsetPrior::allows(std::span<const Candidate> chosen) const {
  const auto is_chosen = [&](Candidate candidate) { return std::ranges::binary_search(chosen, candidate); };
  return chosen.size() <= max_size && std::ranges::all_of(always, is_chosen) &&
         std::ranges::all_of(chosen, [&](Candidate candidate) {
           return candidate < candidates() && std::ranges::all_of(parents[candidate], is_chosen);
         });
}

double SubsetPrior::log_probability(std::span<const Candidate> chosen) const {
  double sum = by_size[chosen.size()];
  for (const Candidate candidate : chosen) sum += log_odds[candidate];
  return sum;
}

SubsetPrior read_subset_prior(const JsonNode& family) {
  SubsetPrior prior;
  const CandidateNames names(family.at("candidates"), prior.names);
  const std::size_t count = prior.max_size = prior.candidates();
  prior.is_forced.resize(count);
  prior.parents.resize(count);
  prior.children.resize(count);
  prior.log_odds.resize(count);
  if (const JsonNode* always = family.find("always")) {
    for (const JsonNode& node : always->elements()) {
      if (prior.is_forced[prior.always.emplace_back(names.find(node))]++ != 0) node.refuse("named twice");
    }
    if (prior.always.size() == count) always->refuse("no candidate is left to choose");
    std::ranges::sort(prior.always);
  }
  if (const JsonNode* requirements = family.find("requires")) read_requirements(*requirements, names, prior);
  if (const JsonNode* max_size = family.find("max_size")) {
    if (max_size->integer() <= std::ssize(prior.always)) {
      max_size->refuse(fmt::format("expected at least {}: the size counts the candidates of \"always\" too",
                                   prior.always.size() + 1));
    }
    prior.max_size = std::min(count, static_cast<std::size_t>(max_size->integer()));
  }

  prior.by_size.resize(prior.max_size + 1);
  const JsonNode& node = family.at("prior");
  const JsonNode& type = node.at("type");
  std::size_t largest = prior.max_size;
  if (type.string() == "bernoulli") {
    largest = std::min(largest, read_bernoulli(node, prior));
  } else if (type.string() == "beta_binomial") {
    read_beta_binomial(node, prior);
  } else {
    type.refuse(R"(expected "bernoulli" or "beta_binomial")");
  }
  normalise(prior, largest);
  settle_inclusion(prior);
  return prior;
}

}  // namespace jrjc::family
