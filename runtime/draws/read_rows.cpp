#include "runtime/draws/read_rows.h"

#include <fmt/format.h>
#include <algorithm>
#include <utility>

#include "jrjc/error.h"
#include "runtime/draws/csv_lines.h"
#include "runtime/draws/stan_csv.h"
#include "runtime/draws/wide_csv.h"
#include "support/names.h"

namespace jrjc {
namespace {

constexpr std::array value_kinds{ValueKind::Parameter, ValueKind::Transformed, ValueKind::Generated};

void require_cells(std::size_t found, std::size_t expected) {
  if (found != expected) throw InputError(fmt::format("this row has {} cells, not {}", found, expected));
}

void set_layout(ChainTally& tally, const DrawLayout& layout) {
  if (!tally.set_layout(layout)) throw InputError("a draw has two values for one name");
}

ValueKind kind_in_cell(std::string_view cell) {
  for (const ValueKind kind : value_kinds) {
    if (cell == to_string(kind)) return kind;
  }
  throw InputError(fmt::format("'{}' is not a kind of value", printable(cell)));
}

}  // namespace

void TidyRows::add(std::span<const std::string_view> cells) {
  require_cells(cells.size(), 8);
  const std::int64_t chain = integer_in_cell(cells[0]);
  const std::int64_t draw = integer_in_cell(cells[1]);
  if (tally_ == nullptr || chain != chain_ || draw != draw_) {
    finish();
    tally_ = &tally_for_(chain, draw);
    chain_ = chain;
    draw_ = draw;
    log_joint_ = real_in_cell(cells[7]);
    layout_.model_id = integer_in_cell(cells[2]);
    if (laid_out_ == nullptr || layout_.model_name != name_in_cell(cells[3])) {
      layout_.model_name = name_in_cell(cells[3]);
      layout_.key = names_->read(layout_.model_name);
      laid_out_ = nullptr;
    }
  } else if (layout_.model_name != name_in_cell(cells[3])) {
    throw InputError(fmt::format("draw {} of chain {} is in two models", draw, chain));
  }
  if (cells[4] == "model") return;
  const std::string_view name = name_in_cell(cells[5]);
  const ValueKind kind = kind_in_cell(cells[4]);
  if (values_.size() == layout_.columns.size() || layout_.columns[values_.size()].name != name) {
    layout_.columns.resize(values_.size());
    layout_.columns.push_back({std::string(name), kind});
    laid_out_ = nullptr;
  }
  values_.push_back(real_in_cell(cells[6]));
}

void TidyRows::finish() {
  if (tally_ == nullptr) return;
  if (laid_out_ != tally_ || layout_.columns.size() != values_.size()) {
    layout_.columns.resize(values_.size());
    set_layout(*tally_, layout_);
  }
  tally_->add(values_, log_joint_);
  laid_out_ = std::exchange(tally_, nullptr);
  values_.clear();
}

WideRows::WideRows(std::span<const std::string> header, std::string_view kinds, TidyRows& tidy)
    : header_(header), kinds_(header.size(), to_string(ValueKind::Parameter)), tidy_(&tidy) {
  for (std::size_t i = 0; kinds.size() + wide_leading_cells == header.size() && i < kinds.size(); ++i) {
    for (const ValueKind kind : value_kinds) {
      if (to_string(kind).front() == kinds[i]) kinds_[wide_leading_cells + i] = to_string(kind);
    }
  }
}

void WideRows::add(std::span<const std::string_view> cells) {
  require_cells(cells.size(), header_.size());
  const auto pass_on = [&](std::string_view kind, std::string_view name, std::string_view value) {
    tidy_->add(std::array{cells[0], cells[1], cells[2], cells[3], kind, name, value, cells[4]});
  };
  pass_on("model", "", "");
  for (std::size_t i = wide_leading_cells; i < cells.size(); ++i) {
    if (!cells[i].empty()) pass_on(kinds_[i], header_[i], cells[i]);
  }
}

StanRows::StanRows(std::span<const std::string_view> header, const SpaceRecord& space, ChainTally& tally)
    : tally_(&tally) {
  const auto first_value =
      std::ranges::find_if(header, [](const auto& name) { return !name.ends_with("__"); });
  sampler_columns_.assign(header.begin(), first_value);

  DrawLayout layout{.model_name = space.models.empty() ? "model" : space.models[0].name, .key = {0}};
  const auto rename = [&](std::string_view name) {
    const bool is_complex = name.ends_with(".real") || name.ends_with(".imag");
    return space.columns_by_kind.empty() && !is_complex ? from_stan_name(name) : name_in_draw(name);
  };
  std::size_t kind = 0;
  std::size_t used = 0;
  for (const std::string_view name : std::span(first_value, header.end())) {
    for (; kind + 1 < std::min(value_kinds.size(), space.columns_by_kind.size()) &&
           used == space.columns_by_kind[kind];
         ++kind) {
      used = 0;
    }
    layout.columns.push_back({rename(name_in_cell(name)), value_kinds.at(kind)});
    ++used;
  }
  values_.resize(layout.columns.size());
  set_layout(tally, layout);
}

StepInfo StanRows::add(std::span<const std::string_view> cells) {
  require_cells(cells.size(), sampler_columns_.size() + values_.size());
  for (std::size_t i = 0; i < values_.size(); ++i)
    values_[i] = real_in_cell(cells[sampler_columns_.size() + i]);
  tally_->add(values_, real_in_cell(cells[0]));

  StepInfo step;
  for (std::size_t i = 1; i < sampler_columns_.size(); ++i) {
    const std::string_view column = sampler_columns_[i];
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
