#include "runtime/output/tally.h"

#include <cstring>
#include <utility>

namespace jrjc {
namespace {

constexpr std::size_t models_in_memory = 1 << 16;

}  // namespace

ChainTally::ChainTally(std::size_t chains, bool several_models)
    : capacity_(trace_capacity(chains)), several_models_(several_models), log_joint_(capacity_) {}

bool ChainTally::set_layout(const DrawLayout& layout) {
  const auto [model, is_new_model] = model_positions_.try_emplace(layout.model_name, models_.size());
  if (is_new_model) models_.push_back({layout.model_id, layout.model_name});
  model_ = model->second;

  ++layouts_;
  columns_.clear();
  for (const Column& column : layout.columns) {
    const auto [quantity, is_new] = quantity_positions_.try_emplace(column.name, quantities_.size());
    if (is_new) {
      quantities_.push_back({column, Trace(capacity_), IndicatorTrace(capacity_)});
      named_in_.push_back(0);
    }
    if (std::exchange(named_in_[quantity->second], layouts_) == layouts_) return false;
    columns_.push_back(quantity->second);
  }
  return true;
}

void ChainTally::add(std::span<const double> values, double log_joint) {
  const std::int64_t draw = draws();
  log_joint_.add(log_joint);
  ++models_[model_].visits;
  for (std::size_t i = 0; i < values.size(); ++i) quantities_[columns_[i]].values.add(values[i]);
  if (!several_models_) return;

  for (const std::size_t column : columns_) quantities_[column].presence.mark(draw);
  recent_models_.push_back(model_);
  if (recent_models_.size() < models_in_memory) return;
  if (!earlier_models_) {
    const std::filesystem::path folder = std::filesystem::temp_directory_path();
    earlier_models_ = File::scratch(folder, folder.string());
  }
  earlier_models_->append(
      {reinterpret_cast<const char*>(recent_models_.data()), recent_models_.size() * sizeof(std::uint32_t)});
  recent_models_.clear();
}

void ChainTally::replay_models(const std::function<void(std::uint32_t)>& visit) const {
  if (earlier_models_) {
    earlier_models_->read(earlier_models_->appended(), [&](std::string_view bytes) {
      for (std::size_t offset = 0; offset < bytes.size(); offset += sizeof(std::uint32_t)) {
        std::uint32_t model = 0;
        std::memcpy(&model, &bytes[offset], sizeof model);
        visit(model);
      }
    });
  }
  for (const std::uint32_t model : recent_models_) visit(model);
}

}  // namespace jrjc
