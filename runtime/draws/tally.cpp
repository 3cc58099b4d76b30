#include "runtime/draws/tally.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>

namespace jrjc {
namespace {

constexpr std::size_t memory_of_all_chains = 8 << 20;
constexpr std::size_t least_memory = 32 << 10;

}  // namespace

ChainTally::ChainTally(std::size_t chains, std::filesystem::path folder)
    : scratch_(std::move(folder), std::max(memory_of_all_chains / chains, least_memory)) {}

bool ChainTally::set_layout(const DrawLayout& layout) {
  if (layouts_ == 0 || layout.key != key_) {
    end_stay();
    key_ = layout.key;
    model_name_ = layout.model_name;
  }
  model_id_ = layout.model_id;

  ++layouts_;
  columns_.resize(layout.columns.size(), quantities_.size());
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    const Column& column = layout.columns[i];
    // Neighbouring models have most of their columns in the same places.
    if (columns_[i] >= quantities_.size() || quantities_[columns_[i]].column.name != column.name) {
      const auto [position, is_new] = positions_.try_emplace(column.name, quantities_.size());
      if (is_new) quantities_.emplace_back(column);
      columns_[i] = position->second;
    }
    if (std::exchange(quantities_[columns_[i]].named_in_, layouts_) == layouts_) return false;
  }
  return true;
}

void ChainTally::end_stay() {
  if (draws() == stay_start_) return;
  record_ = bytes_of(StayHeader{model_id_, draws() - stay_start_, key_.size(), model_name_.size()});
  earlier_stays_.append(scratch_, record_.append(bytes_of_key(key_)).append(model_name_));
  stay_start_ = draws();
}

void ChainTally::append(Quantity& quantity, std::int64_t draw, double value) {
  if (draw != quantity.next_draw_) {
    quantity.words_.append(scratch_, bytes_of(std::array{gap, static_cast<std::uint64_t>(draw)}));
  }
  quantity.words_.append(scratch_,
                         bytes_of(std::isnan(value) ? std::numeric_limits<double>::quiet_NaN() : value));
  quantity.next_draw_ = draw + 1;
}

void ChainTally::add(std::span<const double> values, double log_joint) {
  const std::int64_t draw = draws();
  append(log_joint_, draw, log_joint);
  for (std::size_t i = 0; i < values.size(); ++i) append(quantities_[columns_[i]], draw, values[i]);
}

const ChainTally::Quantity* ChainTally::find(const std::string& name) const {
  const auto found = positions_.find(name);
  return found == positions_.end() ? nullptr : &quantities_[found->second];
}

void ChainTally::replay_models(const std::function<void(const Stay&)>& visit) const {
  std::int64_t draw = 0;
  ModelKey key;
  earlier_stays_.replay(scratch_, [&](std::string_view bytes) {
    while (!bytes.empty()) {
      const auto header = take_record<StayHeader>(bytes);
      key.resize(header.key_size);
      for (std::size_t& part : key) part = take_record<std::size_t>(bytes);
      visit({key, header.model_id, bytes.substr(0, header.name_size), draw, header.draws});
      bytes.remove_prefix(header.name_size);
      draw += header.draws;
    }
  });
  if (draw < draws()) visit({key_, model_id_, model_name_, draw, draws() - draw});
}

std::optional<double> ChainTally::Reader::value(const Quantity& quantity, std::int64_t draw) {
  if (draw >= quantity.next_draw_) return std::nullopt;
  Cursor& cursor = &quantity == &tally_->log_joint_
                       ? cursors_.back()
                       : cursors_[static_cast<std::size_t>(&quantity - tally_->quantities_.data())];
  for (std::int64_t next = cursor.draw + 1; cursor.draw < draw;) {
    if (cursor.unread.empty())
      cursor.unread = quantity.words_.piece(tally_->scratch_, cursor.next_piece++, cursor.buffer);
    const auto word = take_record<std::uint64_t>(cursor.unread);
    if (word == gap) {
      next = take_record<std::int64_t>(cursor.unread);
    } else {
      cursor.draw = next++;
      cursor.value = std::bit_cast<double>(word);
    }
  }
  return cursor.draw == draw ? std::optional(cursor.value) : std::nullopt;
}

}  // namespace jrjc
