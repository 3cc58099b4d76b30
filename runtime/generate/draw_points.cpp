#include "runtime/generate/draw_points.h"

#include <fmt/format.h>
#include <algorithm>
#include <set>
#include <utility>

#include "jrjc/error.h"
#include "runtime/draws/stan_csv.h"
#include "runtime/generate/undo_rounding.h"
#include "runtime/model/draw_source.h"
#include "support/names.h"

namespace jrjc {
namespace {

constexpr std::size_t most_kept_models = 4096;

void select(const Member& member, Evaluator& evaluator) {
  if (!member.empty() && !evaluator.select(member)) throw InputError(evaluator.last_rejection());
}

/// A file of CmdStan's keeps its own names for an array of tuples: `t[1].2` for `t.2[1]`.
const ChainTally::Quantity* find_column(const ChainTally& tally, const std::string& name) {
  if (const ChainTally::Quantity* same = tally.find(name)) return same;
  const auto found = std::ranges::find(tally.quantities(), name, [](const ChainTally::Quantity& quantity) {
    return name_in_draw(to_stan_name(quantity.column.name));
  });
  return found == tally.quantities().end() ? nullptr : &*found;
}

}  // namespace

std::unique_ptr<Evaluator> make_evaluator(const SpaceModel& model) {
  std::unique_ptr<Evaluator> evaluator = model.bound->model->make_evaluator();
  select(model.member, *evaluator);
  return evaluator;
}

void DrawPoints::enter(const ModelKey& key) {
  if (entries_.size() > most_kept_models) entries_.clear();
  Entry& entry = *(entry_ = &entries_[key]);
  if (!entry.layout) entry.model = space_->model(key);
  std::unique_ptr<Evaluator>& evaluator = evaluators_[entry.model.bound.get()];
  if (!evaluator) evaluator = entry.model.bound->model->make_evaluator();
  select(entry.model.member, *(evaluator_ = evaluator.get()));
  point_.resize(evaluator->dimension());
  if (entry.layout) return;
  entry.layout = entry.model.layout(*evaluator);
  for (const Column& column : entry.layout->columns) {
    if (column.kind == ValueKind::Parameter) entry.quantities.push_back(find_column(*tally_, column.name));
  }
}

/// A parameter that the new data make shorter must not quietly lose its last entries.
void DrawPoints::refuse_surplus(std::int64_t draw) {
  std::set<std::string_view> parameters;
  for (const Variable& variable : evaluator_->variables()) {
    if (variable.kind == Variable::Kind::Parameter) parameters.insert(variable.name);
  }
  const std::set<const ChainTally::Quantity*> used(entry_->quantities.begin(), entry_->quantities.end());
  for (const ChainTally::Quantity& quantity : tally_->quantities()) {
    const std::string_view name = quantity.column.name;
    if (used.contains(&quantity) || !parameters.contains(name.substr(0, name.find('[')))) continue;
    if (reader_.value(quantity, draw))
      throw InputError(fmt::format("it has {}, which the model lacks with these data", printable(name)));
  }
}

void DrawPoints::read(std::int64_t draw) {
  saved_.clear();
  for (const ChainTally::Quantity* quantity : entry_->quantities) {
    const std::optional<double> value = quantity != nullptr ? reader_.value(*quantity, draw) : std::nullopt;
    if (!value)
      throw InputError(
          fmt::format("it has no value of the parameter {}", entry_->layout->columns[saved_.size()].name));
    saved_.push_back(*value);
  }
  if (!std::exchange(entry_->was_checked, true)) refuse_surplus(draw);
  log_joint_ = reader_.log_joint(draw);
  undo_rounding(evaluator_->variables(), mended_ = saved_);
  evaluator_->unconstrain(DrawSource(evaluator_->variables(), mended_), point_);
}

}  // namespace jrjc
