#include "runtime/generate/regenerate.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <mutex>
#include <utility>

#include "jrjc/error.h"
#include "runtime/draws/model_names.h"
#include "runtime/draws/tidy_csv.h"
#include "runtime/generate/draw_points.h"
#include "support/digest.h"
#include "support/names.h"
#include "support/threads.h"

namespace jrjc {
namespace {

constexpr std::size_t written_at_once = 1 << 18;
/// A run has used those below it.
constexpr std::uint64_t generating_substream = 2;

/// The shares of the draws follow the priors that the run had, so those are the ones to show.
SpaceRecord record_for(const Space& space, const RunRecord& saved) {
  const SpaceRecord& now = space.record;
  if ((saved.space.kind == SpaceKind::Single) != (now.kind == SpaceKind::Single)) {
    throw InputError(now.kind == SpaceKind::Single
                         ? "the draws are of a model space; give all of its models, or its manifest"
                         : "the draws are of one model; give that alone");
  }
  if (saved.id.empty()) {
    SpaceRecord record = now;
    for (ModelRecord& model : record.models) model.prior = now.kind == SpaceKind::Single ? 1 : not_defined;
    record.size_prior.assign(record.size_prior.size(), not_defined);
    record.inclusion_prior.clear();
    record.subsets = {};
    return record;
  }
  SpaceRecord record = saved.space;
  const auto names_of = [](const SpaceRecord& each) {
    std::vector<std::string> names =
        each.kind == SpaceKind::Subset ? each.candidates : std::vector<std::string>();
    for (const ModelRecord& model : each.models) {
      if (each.kind != SpaceKind::Subset) names.push_back(model.name);
    }
    return fmt::format("{}", fmt::join(names, ", "));
  };
  if (record.kind != now.kind || (now.kind != SpaceKind::Single && names_of(record) != names_of(now))) {
    throw InputError(
        fmt::format("the draws are of another model space, or of its models in another order\n  theirs: "
                    "{:.300}\n  given:  {:.300}",
                    printable(names_of(record)), printable(names_of(now))));
  }
  record.columns_by_kind = now.columns_by_kind;
  if (now.kind == SpaceKind::Single) record.models = now.models;
  return record;
}

class ChainRegenerator {
 public:
  ChainRegenerator(const Space& space, const RegenerationOptions& options, std::mutex& delivery,
                   const ChainTally& saved, ChainRecord& record, ChainTally& tally)
      : space_(space),
        options_(options),
        delivery_(delivery),
        saved_(saved),
        record_(record),
        tally_(tally),
        names_(space.record),
        points_(space, saved),
        random_(options.seed, static_cast<std::uint64_t>(record.number), generating_substream) {}

  void run(File* file) {
    saved_.replay_models([&](const ChainTally::Stay& stay) {
      std::int64_t draw = stay.first_draw;
      try {
        enter(std::string(stay.model_name));
        for (; draw < stay.first_draw + stay.draws; ++draw) {
          add(draw, file != nullptr);
          if (file != nullptr && rows_.size() >= written_at_once) file->append(std::exchange(rows_, {}));
        }
      } catch (const InputError& error) {
        throw InputError(
            fmt::format("draw {} of chain {}: {}", record_.first_draw + draw, record_.number, error.what()));
      }
    });
    if (file != nullptr) file->append(rows_);
  }

 private:
  void enter(const std::string& name) {
    const SpaceRecord& record = space_.record;
    const ModelKey key = record.kind == SpaceKind::Single ? ModelKey{0} : names_.read(name);
    if (record.kind == SpaceKind::Listed && key[0] >= record.models.size())
      throw InputError(fmt::format("it is in the model '{}', which was not given", printable(name)));
    points_.enter(key);
    if (!tally_.set_layout(*points_.layout())) throw InternalError("a model names one column twice");
    values_.resize(points_.layout()->columns.size());
  }

  void add(std::int64_t number, bool writes) {
    if (options_.cancel != nullptr && *options_.cancel) throw Interrupted();
    points_.read(number);
    Evaluator& evaluator = points_.evaluator();
    if (!evaluator.write_draw(points_.point(), &random_, values_) && !std::exchange(has_warned_, true)) {
      const std::string reason = evaluator.last_rejection();
      record_.warnings.push_back({fmt::format("In chain {}, generated quantities were rejected in some "
                                              "draws, and are NaN there. The first time: {}",
                                              record_.number, reason.substr(0, reason.find('\n'))),
                                  true});
    }
    // The way there and back may have changed their last digits.
    std::ranges::copy(points_.parameters(), values_.begin());
    const Draw draw{record_.number, record_.first_draw + number, points_.layout().get(), values_,
                    points_.log_joint()};
    tally_.add(draw.values, draw.log_joint);
    if (writes) append_tidy_rows(draw, rows_);
    if (!options_.on_draw) return;
    const std::scoped_lock lock(delivery_);
    options_.on_draw(draw);
  }

  const Space& space_;
  const RegenerationOptions& options_;
  std::mutex& delivery_;
  const ChainTally& saved_;
  ChainRecord& record_;
  ChainTally& tally_;
  ModelNameReader names_;
  DrawPoints points_;
  Random random_;
  std::vector<double> values_;
  std::string rows_;
  bool has_warned_ = false;
};

}  // namespace

Regenerated regenerate(const Space& space, const SavedRun& saved, const RegenerationOptions& options) {
  const RunRecord& old = saved.record;
  std::string identity = fmt::format("generated from {} with {}", old.id, options.seed);
  for (const Fingerprint& part : space.fingerprints) identity += part.value;
  Regenerated result{
      {{sha256(identity).substr(0, 32), old.seed, old.warmup, old.thin, record_for(space, old), old.chains}}};
  std::vector<ChainRecord>& chains = result.run.record.chains;
  for (ChainRecord& chain : chains) {
    // That was about the quantities that are now replaced.
    std::erase_if(chain.warnings, [](const Warning& warning) {
      return warning.text.find("generated quantities were rejected") != std::string::npos;
    });
    result.run.tallies.emplace_back(chains.size());
    if (options.writes_rows)
      result.rows.push_back(File::scratch(std::filesystem::temp_directory_path(), "a temporary file"));
  }
  std::mutex delivery;
  in_parallel(chains.size(), options.threads, [&](std::size_t i) {
    ChainRegenerator(space, options, delivery, saved.tallies[i], chains[i], result.run.tallies[i])
        .run(options.writes_rows ? &result.rows[i] : nullptr);
  });
  return result;
}

}  // namespace jrjc
