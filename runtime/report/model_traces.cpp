// Where each chain was, and when.

#include <fmt/format.h>
#include <algorithm>
#include <cmath>
#include <map>

#include "runtime/report/html.h"
#include "runtime/report/sections.h"
#include "runtime/summary/figures.h"

namespace jrjc::report {
namespace {

constexpr std::size_t most_models = 8, most_subsets = 3, most_candidates = 6;
constexpr std::int64_t most_bins = 250, size_points = 500;

/// Being in a model, or having a candidate: how many draws of each bin of each chain do.
struct Track {
  std::string name;
  const Frequency* frequency;
  std::vector<std::vector<std::int64_t>> visits;
};

class Tracks {
 public:
  explicit Tracks(const Subject& subject)
      : subject_(&subject), bin_draws_(1 + (subject.draws - 1) / most_bins) {
    choose_models();
    if (subject.summary.kind == SpaceKind::Subset) choose_candidates();
    for (std::size_t chain = 0; chain < subject.traced.size(); ++chain) {
      subject.traced[chain]->replay_models([&](const ChainTally::Stay& stay) {
        mark(of_model_, stay.key, chain, stay);
        if (of_candidate_.empty()) return;
        for (const std::size_t candidate : stay.key) {
          mark(of_candidate_, candidate, chain, stay);
        }
      });
    }
  }

  [[nodiscard]] std::string cards() const {
    std::string html;
    for (const Track& track : tracks_) {
      const Frequency& frequency = *track.frequency;
      html += card(track.name,
                   figure("probability", probability_text(frequency.probability)) +
                       figure("MCSE", probability_text(frequency.mcse)) +
                       mixing_figures(frequency.ess, frequency.rhat),
                   lanes(track), running_probability(track), is_troubled(track));
    }
    return html;
  }

  [[nodiscard]] std::int64_t bin_draws() const { return bin_draws_; }
  [[nodiscard]] bool has_trouble() const {
    return std::ranges::any_of(tracks_, [&](const Track& track) { return is_troubled(track); });
  }

 private:
  [[nodiscard]] bool is_troubled(const Track& track) const {
    return !subject_->summary.reliable() && mixes_badly(track.frequency->ess, track.frequency->rhat);
  }

  std::size_t add(std::string name, const Frequency& frequency) {
    Track& track = tracks_.emplace_back(Track{std::move(name), &frequency});
    for (const ChainTally* tally : subject_->traced)
      track.visits.emplace_back(1 + (tally->draws() - 1) / bin_draws_);
    return tracks_.size() - 1;
  }

  void choose_models() {
    const RunSummary& summary = subject_->summary;
    const bool subsets = summary.kind == SpaceKind::Subset;
    for (const ModelSummary& model : summary.models) {
      if (model.posterior.visits == 0 || tracks_.size() == (subsets ? most_subsets : most_models)) break;
      of_model_[model.key] = add((subsets ? "model " : "") + model.name, model.posterior);
    }
  }

  /// Those whose probabilities are the least exactly known.
  void choose_candidates() {
    const std::vector<InclusionSummary>& inclusion = subject_->summary.inclusion;
    std::vector<std::pair<double, std::size_t>> errors;
    for (std::size_t i = 0; i < inclusion.size(); ++i) {
      if (inclusion[i].inclusion.mcse > 0) errors.emplace_back(-inclusion[i].inclusion.mcse, i);
    }
    std::ranges::sort(errors);
    errors.resize(std::min(errors.size(), most_candidates));
    for (const auto& [error, i] : errors) {
      of_candidate_[i] = add("inclusion of " + inclusion[i].candidate, inclusion[i].inclusion);
    }
  }

  template <class Key>
  void mark(const std::map<Key, std::size_t>& tracked, const Key& key, std::size_t chain,
            const ChainTally::Stay& stay) {
    const auto found = tracked.find(key);
    if (found == tracked.end()) return;
    std::vector<std::int64_t>& visits = tracks_[found->second].visits[chain];
    for (std::int64_t draw = stay.first_draw; draw < stay.first_draw + stay.draws; ++draw) {
      ++visits[static_cast<std::size_t>(draw / bin_draws_)];
    }
  }

  /// How many draws of the chain come before `bin`.
  [[nodiscard]] double start_of(std::size_t bin, std::size_t chain) const {
    return static_cast<double>(
        std::min(static_cast<std::int64_t>(bin) * bin_draws_, subject_->traced[chain]->draws()));
  }

  [[nodiscard]] std::string lanes(const Track& track) const {
    constexpr double lane_height = 0.86;
    const Axis& draws = subject_->draw_axis;
    const auto lane_count = static_cast<double>(track.visits.size());
    Chart chart(wide_chart, draws, {0, lane_count, false, false}, "Trace of " + track.name);
    for (std::size_t chain = 0; chain < track.visits.size(); ++chain) {
      const std::vector<std::int64_t>& visits = track.visits[chain];
      const auto at = [&](std::size_t bin, double share) {
        return chart.spot(draws.low + start_of(bin, chain),
                          lane_count - 1 - static_cast<double>(chain) + lane_height * share);
      };
      Outline lane;
      lane.box(at(0, 0), at(visits.size(), 1));
      chart.draw(lane, "area wash");
      Outline filled;
      filled.move(at(0, 0));
      for (std::size_t bin = 0; bin < visits.size(); ++bin) {
        const double share =
            static_cast<double>(visits[bin]) / (start_of(bin + 1, chain) - start_of(bin, chain));
        filled.line(at(bin, share));
        filled.line(at(bin + 1, share));
      }
      filled.line(at(visits.size(), 0));
      chart.draw(filled, fmt::format("area c{}", chain));
    }
    return chart.svg();
  }

  [[nodiscard]] std::string running_probability(const Track& track) const {
    const Axis& draws = subject_->draw_axis;
    const double estimate = track.frequency->probability;
    std::vector<std::vector<double>> running(track.visits.size());
    Axis shares{estimate, estimate};
    for (std::size_t chain = 0; chain < running.size(); ++chain) {
      std::int64_t total = 0;
      for (std::size_t bin = 0; bin < track.visits[chain].size(); ++bin) {
        total += track.visits[chain][bin];
        running[chain].push_back(static_cast<double>(total) / start_of(bin + 1, chain));
        // The first swings would hide whether the chains end together.
        if (bin >= track.visits[chain].size() / 20) shares.include(running[chain].back());
      }
    }
    const double margin = std::max((shares.high - shares.low) / 4, 0.002);
    Chart chart(narrow_chart, draws,
                {std::max(shares.low - margin, 0.0), std::min(shares.high + margin, 1.0)},
                "Running probability of " + track.name);
    Outline level;
    level.move(chart.spot(draws.low, estimate));
    level.line(chart.spot(draws.high, estimate));
    chart.draw(level, "dashed ink");
    for (std::size_t chain = 0; chain < running.size(); ++chain) {
      Outline line;
      for (std::size_t bin = running[chain].size() / 50; bin < running[chain].size(); ++bin) {
        line.line(chart.spot(draws.low + start_of(bin + 1, chain), running[chain][bin]));
      }
      chart.draw(line, fmt::format("line c{}", chain));
    }
    return chart.svg();
  }

  const Subject* subject_;
  std::int64_t bin_draws_;
  std::vector<Track> tracks_;
  std::map<ModelKey, std::size_t> of_model_;
  std::map<std::size_t, std::size_t> of_candidate_;
};

std::string size_trace(const Subject& subject) {
  const std::int64_t stride = 1 + (subject.draws - 1) / size_points;
  std::vector<std::vector<TracePoint>> chains;
  Axis sizes{.whole = true};
  for (const ChainTally* tally : subject.traced) {
    std::vector<TracePoint>& points = chains.emplace_back();
    std::int64_t next = 0;
    tally->replay_models([&](const ChainTally::Stay& stay) {
      for (; next < stay.first_draw + stay.draws; next += stride) {
        const std::size_t size = subject.summary.kind == SpaceKind::Subset ? stay.key.size() : stay.key.at(0);
        points.push_back({next, static_cast<double>(size)});
        sizes.include(points.back().value);
      }
    });
  }
  return trace_chart(chains, subject.draw_axis, sizes, true, "Trace of the model's size");
}

/// Ascending. A count family's sizes are its models.
std::vector<SizeSummary> sizes_of(const Subject& subject) {
  if (subject.summary.kind == SpaceKind::Subset) return subject.summary.sizes;
  std::vector<SizeSummary> sizes;
  for (const ModelSummary& model : subject.summary.models) {
    sizes.push_back({static_cast<std::int64_t>(model.key.at(0)), model.prior, model.posterior});
  }
  std::ranges::sort(sizes, {}, &SizeSummary::size);
  return sizes;
}

std::string size_columns(std::span<const SizeSummary> sizes) {
  constexpr double margin = 3.5;
  Axis along{.whole = true};
  Axis up{0, 0};
  for (const SizeSummary& entry : sizes) {
    if (entry.posterior.visits > 0) along.include(static_cast<double>(entry.size));
  }
  along.low = std::max(along.low - margin, static_cast<double>(sizes.front().size) - 0.5);
  along.high = std::min(along.high + margin, static_cast<double>(sizes.back().size) + 0.5);
  const auto is_shown = [&](const SizeSummary& entry) {
    return along.low < static_cast<double>(entry.size) && static_cast<double>(entry.size) < along.high;
  };
  for (const SizeSummary& entry : sizes) {
    if (is_shown(entry)) up.include(1.05 * std::fmax(entry.posterior.probability, entry.prior));
  }

  Chart chart(narrow_chart, along, up, "Prior and posterior of the model's size");
  Outline posterior;
  Outline prior;
  for (const SizeSummary& entry : sizes) {
    if (!is_shown(entry)) continue;
    const auto size = static_cast<double>(entry.size);
    posterior.box(chart.spot(size - 0.45, 0), chart.spot(size + 0.45, entry.posterior.probability));
    if (entry.prior >= 0) prior.line(chart.spot(size, entry.prior));
  }
  chart.draw(posterior, "area main");
  chart.draw(prior, "line before");
  return chart.svg();
}

}  // namespace

Section size_section(const Subject& subject) {
  if (subject.summary.kind != SpaceKind::Subset && subject.summary.kind != SpaceKind::Count) return {};
  const std::vector<SizeSummary> sizes = sizes_of(subject);
  double mean = 0;
  for (const SizeSummary& entry : sizes)
    mean += static_cast<double>(entry.size) * entry.posterior.probability;
  const SizeSummary mode =
      std::ranges::max(sizes, {}, [](const SizeSummary& entry) { return entry.posterior.visits; });
  return {"Model size",
          caption("The trace of each chain, and the posterior as columns with the prior as an orange line.") +
              subject.legend +
              card(subject.summary.kind == SpaceKind::Subset ? "candidates included" : "size",
                   figure("mean", with_decimals(mean, 2)) + figure("mode", std::to_string(mode.size)),
                   size_trace(subject), size_columns(sizes), true)};
}

Section model_trace_section(const Subject& subject) {
  if (subject.summary.kind == SpaceKind::Single) return {};
  const Tracks tracks(subject);
  const bool subsets = subject.summary.kind == SpaceKind::Subset;
  const std::string text = fmt::format(
      "The most visited models{}. Left, a lane for each chain, filled {}. Right, each chain's running "
      "probability, which should settle on the dashed line.",
      subsets ? ", and the candidates with the largest errors" : "",
      tracks.bin_draws() == 1
          ? "while it was there"
          : fmt::format("as high as its share of each {}", count_of(tracks.bin_draws(), "draw")));
  return {"Model traces", caption(text) + subject.legend + tracks.cards(), tracks.has_trouble()};
}

}  // namespace jrjc::report
