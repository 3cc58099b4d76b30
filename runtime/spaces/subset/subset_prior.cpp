#include "runtime/spaces/subset/subset_prior.h"

#include <fmt/format.h>
#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <unordered_map>
#include <utility>

#include "support/categorical.h"
#include "support/names.h"

namespace jrjc::family {
namespace {

constexpr std::int64_t most_candidates = 1'000'000;
constexpr double log_zero = -std::numeric_limits<double>::infinity();

class CandidateNames {
 public:
  CandidateNames(const JsonNode& candidates, std::vector<std::string>& names) {
    const bool is_count = candidates.kind == JsonNode::Kind::Number;
    const bool has_groups = candidates.kind == JsonNode::Kind::Object;
    const auto count = is_count ? candidates.integer()
                                : std::ssize(has_groups ? candidates.children : candidates.elements());
    if (count < 1 || count > most_candidates)
      candidates.refuse(fmt::format("expected from 1 to {} candidates, found {}", most_candidates, count));
    for (std::size_t i = 0; i < static_cast<std::size_t>(count); ++i) {
      const JsonNode& node = is_count ? candidates : candidates.children[i];
      const std::string& name = names.emplace_back(is_count     ? std::to_string(i + 1)
                                                   : has_groups ? node.key
                                                                : node.string());
      if (!is_plain_name(name) || name == "(none)")
        node.refuse("a candidate's name must be plain text, and not (none)");
      if (!positions_.emplace(name, i).second)
        node.refuse(fmt::format("a second candidate named '{}'", name));
    }
    for (const JsonNode& node : candidates.children) {
      const std::string& name = has_groups ? node.key : node.text;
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

  [[nodiscard]] bool has(const std::string& name) const { return positions_.contains(name); }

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

void read_positions(const JsonNode& candidates, const CandidateNames& names, SubsetPrior& prior) {
  prior.is_grouped = candidates.kind == JsonNode::Kind::Object;
  if (!prior.is_grouped) {
    prior.first_entry.resize(prior.candidates() + 1);
    std::iota(prior.first_entry.begin(), prior.first_entry.end(), 0);
    prior.positions.assign(prior.first_entry.begin(), prior.first_entry.end() - 1);
    return;
  }
  std::unordered_map<std::int64_t, const JsonNode*> owners;
  prior.first_entry = {0};
  for (Candidate candidate = 0; const JsonNode& group : candidates.children) {
    const bool is_list = group.kind == JsonNode::Kind::Array;
    if (is_list && group.children.empty()) group.refuse("expected at least one position");
    for (const JsonNode& node : is_list ? std::span(group.children) : std::span(&group, 1)) {
      if (node.integer() < 1 || node.integer() > most_candidates)
        node.refuse(fmt::format("expected a position from 1 to {}", most_candidates));
      if (const auto [owner, is_new] = owners.try_emplace(node.integer(), &group); !is_new)
        node.refuse(fmt::format("position {} already belongs to '{}'", node.integer(), owner->second->key));
      prior.positions.push_back(static_cast<std::size_t>(node.integer() - 1));
    }
    prior.first_entry.push_back(prior.positions.size());
    for (std::size_t entry = 0; entry < group.children.size() && group.children.size() > 1; ++entry) {
      if (const std::string name = prior.entry_name(candidate, entry); names.has(name))
        group.refuse(fmt::format("one of its entries would be named '{}', as a candidate is", name));
    }
    ++candidate;
  }
}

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

/// Marks all that `relatives` lead to from those that are marked.
void spread_marks(const std::vector<std::vector<Candidate>>& relatives, std::vector<char>& marks) {
  std::vector<Candidate> waiting;
  for (Candidate candidate = 0; candidate < marks.size(); ++candidate) {
    if (marks[candidate] != 0) waiting.push_back(candidate);
  }
  for (std::size_t i = 0; i < waiting.size(); ++i) {
    for (const Candidate relative : relatives[waiting[i]]) {
      if (std::exchange(marks[relative], 1) == 0) waiting.push_back(relative);
    }
  }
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

/// A probability of 1 forces a candidate and all that it requires. One of 0 bars it and all that require it.
void read_bernoulli(const JsonNode& node, SubsetPrior& prior) {
  node.allow_only({"type", "probability"});
  const JsonNode& given = node.at("probability");
  const bool is_list = given.kind == JsonNode::Kind::Array;
  if (is_list && given.children.size() != prior.candidates()) {
    given.refuse(fmt::format("expected one probability, or one for each of the {} candidates; found {}",
                             prior.candidates(), given.children.size()));
  }
  std::vector<double>& probabilities = prior.inclusion_probabilities;
  for (Candidate candidate = 0; candidate < prior.candidates(); ++candidate) {
    const JsonNode& entry = is_list ? given.children[candidate] : given;
    const double probability =
        probabilities.emplace_back(prior.is_forced[candidate] != 0 ? 1 : entry.number());
    if (probability < 0 || probability > 1) entry.refuse("expected a probability from 0 to 1");
    prior.is_forced[candidate] = probability == 1 ? 1 : 0;
    prior.is_barred[candidate] = probability == 0 ? 1 : 0;
  }
  spread_marks(prior.parents, prior.is_forced);
  spread_marks(prior.children, prior.is_barred);
  const auto is_forced = [&](Candidate candidate) { return prior.is_forced[candidate] != 0; };
  for (Candidate candidate = 0; candidate < prior.candidates(); ++candidate) {
    double& probability = probabilities[candidate];
    std::erase_if(prior.parents[candidate], is_forced);
    if (is_forced(candidate) && prior.is_barred[candidate] != 0) {
      given.refuse(
          fmt::format("these probabilities and the requirements put '{}' in every member and in none",
                      prior.names[candidate]));
    }
    if (is_forced(candidate)) {
      probability = 1;
      prior.children[candidate].clear();
    } else {
      if (prior.is_barred[candidate] != 0) probability = 0;
      prior.log_odds[candidate] = std::log(probability) - std::log1p(-probability);
    }
  }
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

void read_poisson(const JsonNode& node, SubsetPrior& prior) {
  node.allow_only({"type", "rate"});
  const double rate = node.at("rate").number();
  if (!(rate > 0)) node.at("rate").refuse("expected a positive number");
  for (std::size_t size = prior.always.size() + 1; size <= prior.max_size; ++size)
    prior.by_size[size] =
        prior.by_size[size - 1] + std::log(rate / static_cast<double>(size - prior.always.size()));
}

/// Zeros at its ends narrow the range of sizes.
void read_table(const JsonNode& node, SubsetPrior& prior) {
  node.allow_only({"type", "probabilities"});
  const JsonNode& table = node.at("probabilities");
  const std::size_t forced = prior.always.size();
  const std::vector<JsonNode>& entries = table.elements();
  if (entries.size() != prior.max_size + 1 - forced && entries.size() != prior.candidates() + 1 - forced) {
    table.refuse(fmt::format("expected {} probabilities, one for each size from {} to {}; found {}",
                             prior.max_size + 1 - forced, forced, prior.max_size, entries.size()));
  }
  for (const JsonNode& entry : entries) {
    if (entry.number() < 0) entry.refuse("expected a probability of 0 or more");
  }
  const auto entry_of = [&](std::size_t size) -> const JsonNode& { return entries[size - forced]; };
  while (prior.max_size > forced && entry_of(prior.max_size).number() == 0) --prior.max_size;
  while (prior.min_size < prior.max_size && entry_of(prior.min_size).number() == 0) ++prior.min_size;
  if (prior.max_size == forced || prior.min_size == prior.candidates())
    table.refuse("no candidate is left to choose");
  prior.by_size.assign(prior.max_size + 1, log_zero);
  for (std::size_t size = prior.min_size; size <= prior.max_size; ++size) {
    if (entry_of(size).number() == 0)
      entry_of(size).refuse("no jump could cross this size; only the ends may be 0");
    prior.by_size[size] = std::log(entry_of(size).number());
  }
}

/// Shares each size's probability evenly among the allowed subsets of that size.
void spread_over_subsets(const JsonNode& node, SubsetPrior& prior) {
  const std::size_t forced = prior.always.size();
  const std::optional<std::vector<double>> counts = sum_by_size(prior, prior.max_size - forced);
  if (!counts) {
    node.refuse(R"(the subsets that obey "requires" are too many to count; lower "max_size", or use a )"
                R"("bernoulli" or "beta_binomial" prior)");
  }
  for (std::size_t k = 0; k < counts->size(); ++k) prior.by_size[forced + k] -= (*counts)[k];
}

void read_size_range(const JsonNode& family, SubsetPrior& prior) {
  for (Candidate candidate = 0; candidate < prior.candidates(); ++candidate) {
    if (prior.is_forced[candidate] != 0) prior.always.push_back(candidate);
    if (prior.is_barred[candidate] == 0) ++prior.max_size;
  }
  prior.min_size = prior.always.size();
  if (prior.min_size == prior.max_size)
    family.at("prior").refuse("no candidate is left to choose: each is always in, or never");
  if (const JsonNode* max_size = family.find("max_size")) {
    if (max_size->integer() <= std::ssize(prior.always)) {
      max_size->refuse(fmt::format("expected at least {}: the size counts the candidates of \"always\" too",
                                   prior.always.size() + 1));
    }
    prior.max_size = std::min(prior.max_size, static_cast<std::size_t>(max_size->integer()));
  }
  prior.by_size.resize(prior.max_size + 1);
}

/// Completes `by_size`, which was given up to a constant, and fills `size_probabilities`.
void normalise(SubsetPrior& prior, std::size_t largest_probable_size) {
  const std::size_t forced = prior.always.size();
  std::optional<std::vector<double>> masses = sum_by_size(prior, largest_probable_size - forced);
  if (!masses) return;
  for (std::size_t k = 0; k < masses->size(); ++k) (*masses)[k] += prior.by_size[forced + k];
  const double log_total = log_sum_exp(*masses);
  for (double& term : prior.by_size) term -= log_total;
  prior.size_probabilities.assign(forced, 0);
  for (const double mass : *masses) prior.size_probabilities.push_back(std::exp(mass - log_total));
}

/// By the number of free candidates. Empty if the prior could not be normalised.
std::vector<double> size_weights(const SubsetPrior& prior) {
  if (prior.size_probabilities.empty()) return {};
  return {prior.by_size.begin() + std::ssize(prior.always),
          prior.by_size.begin() + std::ssize(prior.size_probabilities)};
}

void find_inclusion(SubsetPrior& prior) {
  const std::vector<double> weights = size_weights(prior);
  const std::optional<CandidateSums> sums = weights.empty() ? std::nullopt : sum_by_candidate(prior, weights);
  prior.inclusion_probabilities.clear();
  for (Candidate candidate = 0; sums && candidate < prior.candidates(); ++candidate) {
    prior.inclusion_probabilities.push_back(
        prior.is_forced[candidate] != 0 ? 1 : std::min(1.0, std::exp(sums->having[candidate])));
  }
}

/// For a prior on sizes alone. Both sums are over the smaller member of each pair.
void find_matched_odds(SubsetPrior& prior) {
  std::vector<double> smaller = size_weights(prior);
  if (smaller.empty()) return;
  std::vector<double> larger(smaller.begin() + 1, smaller.end());
  smaller.pop_back();
  std::fill_n(larger.begin(), prior.min_size - prior.always.size(), log_zero);
  const std::optional<CandidateSums> without = sum_by_candidate(prior, smaller);
  const std::optional<CandidateSums> with = sum_by_candidate(prior, larger);
  for (Candidate candidate = 0; with && without && candidate < prior.candidates(); ++candidate)
    prior.matched_log_odds.push_back(with->admitting[candidate] - without->admitting[candidate]);
}

void complete_bernoulli(SubsetPrior& prior) {
  const std::vector<double>& given = prior.inclusion_probabilities;
  const double expected = std::accumulate(given.begin(), given.end(), 0.0);
  // Beyond this size there is no mass to speak of.
  normalise(prior,
            std::min(prior.max_size, static_cast<std::size_t>(expected + 10 * std::sqrt(expected) + 30)));
  const bool is_cut = std::cmp_less(prior.max_size, std::ranges::count(prior.is_barred, 0));
  if (is_cut || prior.has_requirements()) find_inclusion(prior);
  if (prior.has_requirements()) prior.matched_log_odds = prior.log_odds;
}

}  // namespace

bool SubsetPrior::allows(std::span<const Candidate> chosen) const {
  const auto is_chosen = [&](Candidate candidate) { return std::ranges::binary_search(chosen, candidate); };
  return chosen.size() >= min_size && chosen.size() <= max_size && std::ranges::all_of(always, is_chosen) &&
         std::ranges::all_of(chosen, [&](Candidate candidate) {
           return candidate < candidates() && is_barred[candidate] == 0 &&
                  std::ranges::all_of(parents[candidate], is_chosen);
         });
}

double SubsetPrior::log_probability(std::span<const Candidate> chosen) const {
  double sum = by_size[chosen.size()];
  for (const Candidate candidate : chosen) sum += log_odds[candidate];
  return sum;
}

std::size_t SubsetPrior::entries(std::span<const Candidate> chosen) const {
  std::size_t count = 0;
  for (const Candidate candidate : chosen) count += positions_of(candidate).size();
  return count;
}

bool SubsetPrior::has_requirements() const {
  return !std::ranges::all_of(parents, &std::vector<Candidate>::empty);
}

std::string SubsetPrior::entry_name(Candidate candidate, std::size_t entry) const {
  return positions_of(candidate).size() == 1 ? names[candidate]
                                             : fmt::format("{}.{}", names[candidate], entry + 1);
}

SubsetPrior read_subset_prior(const JsonNode& family) {
  SubsetPrior prior;
  const CandidateNames names(family.at("candidates"), prior.names);
  read_positions(family.at("candidates"), names, prior);
  const std::size_t count = prior.candidates();
  prior.is_forced.resize(count);
  prior.is_barred.resize(count);
  prior.parents.resize(count);
  prior.children.resize(count);
  prior.log_odds.resize(count);
  if (const JsonNode* always = family.find("always")) {
    for (const JsonNode& node : always->elements()) {
      if (prior.is_forced[names.find(node)]++ != 0) node.refuse("named twice");
    }
    if (always->children.size() == count) always->refuse("no candidate is left to choose");
  }
  if (const JsonNode* requirements = family.find("requires")) read_requirements(*requirements, names, prior);

  const JsonNode& node = family.at("prior");
  const std::string& type = node.at("type").string();
  if (type == "bernoulli") read_bernoulli(node, prior);
  read_size_range(family, prior);
  if (type == "bernoulli") {
    complete_bernoulli(prior);
    return prior;
  }
  if (type == "beta_binomial") {
    read_beta_binomial(node, prior);
  } else if (type == "poisson" || type == "table") {
    (type == "table" ? read_table : read_poisson)(node, prior);
    spread_over_subsets(node, prior);
  } else {
    node.at("type").refuse(R"(expected "bernoulli", "beta_binomial", "poisson" or "table")");
  }
  normalise(prior, prior.max_size);
  find_inclusion(prior);
  if (prior.has_requirements()) find_matched_odds(prior);
  return prior;
}

}  // namespace jrjc::family
