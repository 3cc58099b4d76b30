#include "runtime/priors/conditioning.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "compiler/audit/likelihood.h"
#include "runtime/kernels/start.h"
#include "runtime/priors/varied_likelihood.h"

namespace jrjc::priors {
namespace {

struct ConditioningSettings {
  /// Each change costs an evaluation of all the densities, so beyond this number of observations only blocks
  /// of them are changed. The blocks take the same time, but hold at least `least_block` each. They are
  /// enough if each observation in them is given only earlier ones, or only later ones.
  std::size_t most_changed = 600;
  std::size_t blocks = 4;
  std::size_t least_block = 16;
  /// Otherwise all are changed, up to a number that takes a few seconds.
  std::size_t most_unordered = 2000;
};
constexpr ConditioningSettings settings;

std::uint64_t mix(std::uint64_t hash, std::span<const double> values) {
  for (const double value : values)
    hash = (std::rotl(hash, 23) ^ std::bit_cast<std::uint64_t>(value + 0.0)) * 0x9e3779b97f4a7c15;
  return hash;
}

/// Hashes of one element of a variate, and of the arguments of its density.
struct Factor {
  std::uint64_t variate = 0, arguments = 0;
};

bool is_in_block(std::size_t observation, std::size_t count) {
  if (count <= settings.most_changed) return true;
  const std::size_t length =
      std::max(settings.least_block, settings.most_changed * settings.most_changed / count / settings.blocks);
  return observation % (count / (settings.blocks - 1)) < length || observation + length >= count;
}

/// The ends of the variable's range are valid categories, and lie beyond any threshold.
std::vector<double> other_values(const VariedVariable& variable, double value) {
  if (variable.range.lower == variable.range.upper) return {value - 1, value + 1, value / 2};
  std::vector ends{variable.range.lower, variable.range.upper};
  std::erase(ends, value);
  return ends;
}

/// Takes away, again and again, the nodes that no edge leads to.
bool is_cyclic(const std::vector<std::vector<std::size_t>>& edges) {
  std::vector<std::size_t> incoming(edges.size());
  for (const auto& targets : edges) {
    for (const std::size_t target : targets) ++incoming[target];
  }
  std::vector<std::size_t> taken;
  for (std::size_t node = 0; node < edges.size(); ++node) {
    if (incoming[node] == 0) taken.push_back(node);
  }
  for (std::size_t next = 0; next < taken.size(); ++next) {
    for (const std::size_t target : edges[taken[next]]) {
      if (--incoming[target] == 0) taken.push_back(target);
    }
  }
  return taken.size() < edges.size();
}

/// Whether what each observation is given comes before it in its variable, or always after.
bool runs_one_way(const std::vector<std::vector<std::size_t>>& edges, const VariedLikelihood& likelihood) {
  const auto position = [&](std::size_t each) { return each - likelihood.variable_of(each).first; };
  bool runs_up = false;
  bool runs_down = false;
  for (std::size_t given = 0; given < likelihood.observed().size(); ++given) {
    for (const std::size_t factor : edges[given]) {
      for (const std::size_t owner : edges[factor]) {
        runs_up = runs_up || position(given) < position(owner);
        runs_down = runs_down || position(given) > position(owner);
      }
    }
  }
  return !runs_up || !runs_down;
}

}  // namespace

struct Conditioning::Trace {
  std::vector<Factor> factors;
  /// The hashes of a density's arguments so far are a run of `hashes`: one, or one for each element. A note
  /// returns the number of its run.
  std::vector<std::uint64_t> hashes;
  std::vector<std::pair<std::size_t, std::size_t>> runs;

  void clear() {
    factors.clear();
    hashes.clear();
    runs.clear();
  }

  double note(HostFunction::Arguments arguments) {
    const auto traced = static_cast<audit::Traced>(arguments[0].values[0]);
    const std::span<const double> values = arguments[1].values;
    const double inner = arguments[3].values[0];
    const auto [first, length] =
        inner < 0 ? decltype(runs)::value_type() : runs[static_cast<std::size_t>(inner)];
    std::size_t parts = traced == audit::Traced::Variate ? values.size() : 1;
    if (traced == audit::Traced::ElementwiseArgument)
      parts = static_cast<std::size_t>(arguments[1].shape.front());
    const std::size_t count = parts == 0 ? 0 : std::max(parts, length);
    const std::size_t start = hashes.size();
    for (std::size_t i = 0; i < count; ++i) {
      const std::uint64_t before = length == 0 ? 0 : hashes[first + i * length / count];
      const std::span part =
          values.subspan(i * parts / count * (values.size() / parts), values.size() / parts);
      if (traced == audit::Traced::Variate) {
        factors.push_back({mix(0, part), before});
      } else {
        hashes.push_back(mix(before, part));
      }
    }
    if (traced == audit::Traced::Variate) return 0;
    runs.emplace_back(start, count);
    return static_cast<double>(runs.size() - 1);
  }
};

Conditioning::Conditioning(const Subject& subject, std::span<const Term* const> terms, Names variables)
    : subject_(subject), variables_(std::move(variables)), trace_(std::make_shared<Trace>()) {
  const auto note = [trace = trace_](HostFunction::Arguments arguments, std::span<double> result) {
    result[0] = trace->note(arguments);
  };
  model_ =
      compile_varied(subject, *audit::tracing_program(subject.density, terms, variables_, {"note", note}));
}

bool Conditioning::may_have_circle() const {
  Random random(0, 0);
  VariedLikelihood likelihood(subject_, *model_, variables_,
                              find_start(*subject_.open(*subject_.model.compiled), random, false).point);
  const std::span<const double> observed = likelihood.observed();
  trace_->clear();
  likelihood.terms_at(observed);
  const std::vector<Factor> before = trace_->factors;
  // The nodes are the observations and then the factors. A factor gives its distribution to the last
  // observation in its variate, and takes as given all that its arguments change with.
  std::vector<std::vector<std::size_t>> edges(observed.size() + before.size());
  const auto change = [&](std::size_t observation) {
    for (const double value : other_values(likelihood.variable_of(observation), observed[observation])) {
      trace_->clear();
      // A value that changes the number of factors only selects rows.
      if (!likelihood.terms_with(observation, value) || trace_->factors.size() != before.size()) continue;
      for (std::size_t i = 0; i < before.size(); ++i) {
        std::vector<std::size_t>& owner = edges[observed.size() + i];
        if (trace_->factors[i].variate != before[i].variate && (owner.empty() || owner.front() < observation))
          owner = {observation};
        if (trace_->factors[i].arguments != before[i].arguments)
          edges[observation].push_back(observed.size() + i);
      }
    }
  };
  std::vector<std::size_t> skipped;
  for (std::size_t observation = 0; observation < observed.size(); ++observation)
    is_in_block(observation, observed.size()) ? change(observation) : skipped.push_back(observation);
  if (is_cyclic(edges)) return true;
  if (runs_one_way(edges, likelihood)) return false;
  if (observed.size() > settings.most_unordered) return true;
  std::ranges::for_each(skipped, change);
  return is_cyclic(edges);
}

}  // namespace jrjc::priors
