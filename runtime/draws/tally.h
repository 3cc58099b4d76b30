#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "jrjc/draw.h"
#include "runtime/draws/scratch.h"
#include "support/model_key.h"

namespace jrjc {

/// One chain's draws, kept by quantity so that summaries and plots can take one quantity at a time. Memory
/// holds a few megabytes and one chunk of each quantity; the rest is in a temporary file. A run and a reader
/// of saved draws fill it alike.
class ChainTally {
 public:
  class Quantity {
   public:
    explicit Quantity(Column named) : column(std::move(named)) {}

    Column column;

   private:
    friend ChainTally;

    /// The values. Where draws were skipped, `gap` and the number of the next draw come first.
    ScratchSeries words_;
    std::int64_t next_draw_ = 0;
    /// The last call of `set_layout` that named it.
    std::uint64_t named_in_ = 0;
  };

  /// Consecutive draws in one model.
  struct Stay {
    const ModelKey& key;
    /// What output calls it.
    std::int64_t model_id = 0;
    std::string_view model_name;
    /// From 0.
    std::int64_t first_draw = 0;
    std::int64_t draws = 0;
  };

  /// Reads draw by draw. The tally must outlive it, and get no more draws.
  class Reader {
   public:
    explicit Reader(const ChainTally& tally) : tally_(&tally), cursors_(tally.quantities_.size() + 1) {}

    /// Nothing if the draw lacks it. Each quantity must be asked for its draws in order.
    std::optional<double> value(const Quantity& quantity, std::int64_t draw);
    double log_joint(std::int64_t draw) { return value(tally_->log_joint_, draw).value_or(0); }

   private:
    struct Cursor {
      std::size_t next_piece = 0;
      std::string buffer;
      std::string_view unread;
      /// The last that was read.
      std::int64_t draw = -1;
      double value = 0;
    };

    const ChainTally* tally_;
    std::vector<Cursor> cursors_;
  };

  /// `chains` share the memory. The temporary file goes in `folder`, or in the system's if that is empty.
  explicit ChainTally(std::size_t chains, std::filesystem::path folder = {});

  /// Says what the following draws hold. Returns false if it names a column twice.
  bool set_layout(const DrawLayout& layout);
  void add(std::span<const double> values, double log_joint);
  /// Forgets all but the first `count` draws, which are of one model. Nothing may be added afterwards.
  void truncate(std::int64_t count) { log_joint_.next_draw_ = count; }

  [[nodiscard]] std::int64_t draws() const { return log_joint_.next_draw_; }
  [[nodiscard]] const Quantity& log_joint() const { return log_joint_; }
  /// In the order of their first appearance.
  [[nodiscard]] const std::vector<Quantity>& quantities() const { return quantities_; }
  /// Null if no draw has it.
  [[nodiscard]] const Quantity* find(const std::string& name) const;

  /// Calls `visit(draw, value)` for each draw that has `quantity`, in order. Draws count from 0.
  template <class Visit>
  void replay(const Quantity& quantity, Visit visit) const {
    std::int64_t draw = 0;
    quantity.words_.replay(scratch_, [&](std::string_view bytes) {
      while (!bytes.empty()) {
        const auto word = take_record<std::uint64_t>(bytes);
        if (word == gap) {
          draw = take_record<std::int64_t>(bytes);
        } else if (draw < draws()) {
          visit(draw++, std::bit_cast<double>(word));
        }
      }
    });
  }

  void replay_models(const std::function<void(const Stay&)>& visit) const;

 private:
  /// A NaN that `append` never writes as a value.
  static constexpr std::uint64_t gap = ~std::uint64_t{0};

  struct StayHeader {
    std::int64_t model_id, draws;
    std::size_t key_size, name_size;
  };

  void append(Quantity& quantity, std::int64_t draw, double value);
  void end_stay();

  Scratch scratch_;
  Quantity log_joint_{{"log_joint"}};
  std::vector<Quantity> quantities_;
  std::unordered_map<std::string, std::size_t> positions_;

  /// Of the current layout.
  std::vector<std::size_t> columns_;
  std::uint64_t layouts_ = 0;

  ScratchSeries earlier_stays_;
  ModelKey key_;
  std::int64_t model_id_ = 0;
  std::string model_name_;
  std::int64_t stay_start_ = 0;
  std::string record_;
};

}  // namespace jrjc
