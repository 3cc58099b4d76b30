#include "compiler/rows/tile.h"

#include <fmt/format.h>

#include "compiler/ir/dependence.h"
#include "compiler/rows/rows.h"
#include "compiler/rows/settings.h"

namespace jrjc::rows {
namespace {

using ir::Op;
using ir::Value;

/// A load of element `start + row + stride * column` of a global, where the row and column are loops'
/// indices.
struct MatrixRead {
  std::size_t global;
  std::int64_t start, stride, rows, columns;
  Value row, column;
};

std::optional<MatrixRead> find_read(const ir::Module& module, const ir::Function& function,
                                    const ir::Layout& layout, const ir::BoundData& data, Value load) {
  const ir::Instruction& buffer = function[function[load].operands[0]];
  if (buffer.op != Op::Global || buffer.kind != ir::Kind::RealBuffer ||
      module.globals[ir::entry(buffer)].stage != ir::Stage::Data)
    return std::nullopt;
  ir::LinearForm form = ir::linear_form(function, function[load].operands[1]);
  const Value column = layout.parent[load];
  const auto stride = form.terms.extract(column);
  if (!stride || form.terms.size() != 1 || form.terms.begin()->second != 1) return std::nullopt;
  const Value row = form.terms.begin()->first;
  if (function[row].op != Op::For || !ir::is_parallel(module, function, row)) return std::nullopt;
  const auto count = [&](Value loop) { return function.as_integer(function[loop].operands[0]).value_or(0); };
  const MatrixRead read{ir::entry(buffer), form.constant, stride.mapped(), count(row),
                        count(column),     row,           column};
  const bool repays = read.rows >= tile_settings.fewest_rows &&
                      read.columns >= tile_settings.fewest_columns &&
                      read.rows <= tile_settings.most_elements / read.columns;
  return repays && read.start >= 0 && read.stride >= read.rows &&
                 read.start + read.stride * (read.columns - 1) + read.rows <=
                     std::ssize(data.elements(read.global))
             ? std::optional(read)
             : std::nullopt;
}

std::vector<std::int64_t> panels_of(const ir::BoundData& data, const MatrixRead& read) {
  const std::int64_t panel = ir::panel_rows * read.columns;
  const std::int64_t size = (read.rows + ir::panel_rows - 1) / ir::panel_rows * panel;
  const std::span<const std::int64_t> elements = data.elements(read.global);
  std::vector<std::int64_t> bits(static_cast<std::size_t>(size));
  for (std::int64_t column = 0; column < read.columns; ++column) {
    for (std::int64_t row = 0; row < read.rows; ++row) {
      const std::int64_t position =
          row / ir::panel_rows * panel + column * ir::panel_rows + row % ir::panel_rows;
      bits[static_cast<std::size_t>(position)] =
          elements[static_cast<std::size_t>(read.start + read.stride * column + row)];
    }
  }
  return bits;
}

Value tiled(ir::Builder& b, ir::BoundData& data, const MatrixRead& read) {
  return shared_table(
      b, data,
      fmt::format("tiled.{}.{}.{}.{}.{}", read.global, read.start, read.stride, read.rows, read.columns),
      [&] { return panels_of(data, read); });
}

}  // namespace

void tile_matrices(ir::Module& module, ir::Function& function, ir::BoundData& data) {
  const ir::Layout layout(module, function);
  ir::Insertions insertions;
  ir::walk(function, function.body, [&](Value load) {
    const auto read =
        function[load].op == Op::Load ? find_read(module, function, layout, data, load) : std::nullopt;
    if (!read) return;
    ir::Builder outer(module, function, insertions.before(read->row));
    ir::Builder middle(module, function, insertions.before(read->column));
    ir::Builder inner(module, function, insertions.before(load));
    const Value height = outer.integer(ir::panel_rows);
    const Value first = middle.add(middle.multiply(middle.make(Op::Quotient, {read->row, height}),
                                                   outer.integer(ir::panel_rows * read->columns)),
                                   middle.make(Op::Remainder, {read->row, height}));
    function[load].operands = {tiled(outer, data, *read),
                               inner.add(first, inner.multiply(read->column, height))};
  });
  insertions.apply(function, function.body);
}

}  // namespace jrjc::rows
