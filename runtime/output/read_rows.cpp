#include "runtime/output/read_rows.h"

#include <fmt/format.h>
#include <algorithm>

#include "jrjc/error.h"
#include "runtime/output/csv_lines.h"
#include "runtime/output/names.h"

namespace jrjc {
namespace {

constexpr std::array value_kinds{ValueKind::Parameter, ValueKind::Transformed, ValueKind::Generated};

void require_cells(std::size_t found, std::size_t expected) {
  if (found != expected) throw InputError(fmt::format("this row has {} cells, not {}", found, expected));
}

void set_layout(ChainTally& tally, const DrawLayout& layout) {
  if (!tally.set_layout(layout)) throw InputError("a draw has two values for one name");
}

ValueKind kind_in_cell(const std::string& cell) {
  for (const ValueKind kind : value_kinds) {
    if (cell == to_string(kind)) return kind;
  }
  throw InputError(fmt::format("'{}' is not a kind of value", printable(cell)));
}

}  // namespace

void TidyRows::add(std::span<const std::string> cells) {
  require_cells(cells.size(), 8);
  const std::int64_t chain = integer_in_cell(cells[0]);
  const std::int64_t draw = integer_in_cell(cells[1]);
  if (tally_ == nullptr || chain != chain_ || draw != draw_) {
    finish();
    tally_ = &tally_for_(chain, draw);
    chain_ = chain;
    draw_ = draw;
    layout_.model_id = integer_in_cell(cells[2]);
    layout_.model_name = name_in_cell(cells[3]);
    log_joint_ = real_in_cell(cells[7]);
  }
  if (cells[4] == "model") return;
  layout_.columns.push_back({std::string(name_in_cell(cells[5])), kind_in_cell(cells[4])});
  values_.push_back(real_in_cell(cells[6]));
}

void TidyRows::finish() {
  if (tally_ == nullptr) return;
  set_layout(*tally_, layout_);
  tally_->add(values_, log_joint_);
  tally_ = nullptr;
  layout_.columns.clear();
  values_.clear();
}

StanRows::StanRows(std::span<const std::string> header, const SpaceRecord& space, ChainTally& tally)
    : tally_(&tally) {
  const auto first_value =
      std::ranges::find_if(header, [](const auto& name) { return !name.ends_with("__"); });
  sampler_columns_.assign(header.begin(), first_value);

  DrawLayout layout{.model_name = space.models.empty() ? "model" : space.models[0].name};
  std::size_t kind = 0;
  std::size_t used = 0;
  for (const std::string& name : std::span(first_value, header.end())) {
    for (; kind + 1 < std::min(value_kinds.size(), space.columns_by_kind.size()) &&
           used == space.columns_by_kind[kind];
         ++kind) {
      used = 0;
    }
    layout.columns.push_back({from_stan_name(name_in_cell(name)), value_kinds.at(kind)});
    ++used;
  }
  values_.resize(layout.columns.size());
  set_layout(tally, layout);
}

StepInfo StanRows::add(std::span<const std::string> cells) {
  require_cells(cells.size(), sampler_columns_.size() + values_.size());
  for (std::size_t i = 0; i < values_.size(); ++i)
    values_[i] = real_in_cell(cells[sampler_columns_.size() + i]);
  tally_->add(values_, real_in_cell(cells[0]));

  StepInfo step;
  for (std::size_t i = 1; i < sampler_columns_.size(); ++i) {
    const std::string& column = sampler_columns_[i];
    const auto count = [&] { return std::clamp<std::int64_t>(integer_in_cell(cells[i]), 0, 1 << 30); };
    if (column == "accept_stat__") step.acceptance = real_in_cell(cells[i]);
    if (column == "treedepth__") step.tree_depth = static_cast<int>(count());
    if (column == "n_leapfrog__") step.evaluations = count();
    if (column == "divergent__") step.divergent = count() != 0;
    if (column == "energy__") step.energy = real_in_cell(cells[i]);
  }
  step.hamiltonian = step.evaluations > 0;
  return step;
}

}  // namespace jrjc
