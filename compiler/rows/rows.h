#pragma once

// A loop that only adds to sums can be read as a formula applied to each row of a table of data. Its rows may
// then be reordered, merged or replaced, and the formula kept.

#include <functional>
#include <unordered_set>

#include "compiler/ir/bound_data.h"
#include "compiler/ir/nest.h"

namespace jrjc::rows {

/// What one instruction of the formula reads from each row.
struct Column {
  /// A load, or a loop whose index the formula uses for more than finding the row.
  ir::Value source = ir::none;
  ir::Kind kind = ir::Kind::Int;
  /// Loops within the formula over which it reads several elements of a row, and how many in all.
  std::vector<ir::Value> inner_loops;
  std::int64_t width = 1;
  /// Or a value that a family's member sets, alike for all rows, as `active[k]` is. The column then holds
  /// every element that it could pick, from its value `first_pick` on.
  ir::Value pick = ir::none;
  std::int64_t first_pick = 0;

  /// The element at `offsets[element] + sum of strides[d] * (index of the row in loop d)`. Of a loop, that
  /// sum.
  std::span<const std::int64_t> data;
  std::vector<std::int64_t> offsets, strides;
};

class Rows {
 public:
  /// `loops` are nested, outermost first. Nothing if they cannot be read as one loop over rows.
  static std::optional<Rows> find(ir::Module& module, ir::Function& function, const ir::BoundData& data,
                                  const std::vector<ir::Value>& loops);

  std::int64_t count = 1;
  std::vector<Column> columns;
  ir::Block formula;
  /// The formula's additions to the target and to buffers outside it.
  std::vector<ir::Value> sums;

  /// The bits of an element. Zero where the formula must have skipped a load that is out of bounds.
  [[nodiscard]] std::int64_t at(const Column& column, std::int64_t row, std::int64_t element = 0) const;
  [[nodiscard]] double real_at(const Column& column, std::int64_t row, std::int64_t element = 0) const {
    return std::bit_cast<double>(at(column, row, element));
  }
  /// The number of distinct values of the first element, counted up to `enough`.
  [[nodiscard]] std::size_t variety(const Column& column, std::size_t enough) const;

  /// Gives the formula's value for a column, given the position within the row.
  using Supply = std::function<ir::Value(ir::Builder&, std::size_t column, ir::Value element)>;
  /// Appends the formula, once, to the builder's block. The old loops are then no more.
  void emit(ir::Builder& builder, const Supply& supply);

 private:
  [[nodiscard]] std::optional<Column> column_of(const ir::Function& function, const ir::BoundData& data,
                                                const ir::Module& module, ir::Value load,
                                                bool is_in_every_row) const;
  [[nodiscard]] std::optional<Column> widened(Column column, ir::Value pick, std::int64_t stride) const;
  void add_index_columns(const ir::Function& function);

  std::vector<ir::Value> loops_;
  std::vector<std::int64_t> counts_;
  std::unordered_set<ir::Value> inside_;
};

/// The bits as a buffer of the data stage.
ir::Value add_table(ir::Builder& builder, ir::BoundData& data, ir::Kind element, const char* name,
                    std::span<const std::int64_t> bits);
/// A table of reals that is made once, for all the functions that ask for it by this name.
ir::Value shared_table(ir::Builder& builder, ir::BoundData& data, const std::string& name,
                       const std::function<std::vector<std::int64_t>()>& make);

/// Offers `rewrite` each counted loop, outer ones first. If it emits a replacement it returns true, and the
/// loops within are not offered.
void rewrite_loops(ir::Module& module, ir::Function& function,
                   const std::function<bool(ir::Builder&, ir::Value loop)>& rewrite);

}  // namespace jrjc::rows
