#include "compiler/rows/compress.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>

#include "compiler/rows/rows.h"
#include "compiler/rows/settings.h"
#include "stdlib/native/sparse_product.h"

namespace jrjc::rows {
namespace {

using ir::Op;
using ir::Value;

struct DataMatrix {
  std::size_t global;
  std::int64_t rows, columns;
};

std::optional<DataMatrix> sparse_factor(const ir::Module& module, const ir::Function& function,
                                        const ir::BoundData& data, const ir::Instruction& call) {
  if ((call.op != Op::NativeBlock && call.op != Op::NativeAdjoint) ||
      module.natives[ir::entry(call)].name != "dense_multiply")
    return std::nullopt;
  const std::span<const Value> left = std::span(call.operands).subspan(ir::native_stride);
  const ir::Instruction& buffer = function[left[0]];
  if (buffer.op != Op::Global || module.globals[ir::entry(buffer)].stage != ir::Stage::Data ||
      function.as_integer(left[1]) != 0)
    return std::nullopt;
  const auto count = [&](Value size) { return function.as_integer(size).value_or(0); };
  const DataMatrix matrix{ir::entry(buffer), count(left[2]), count(left[3])};
  const std::span<const std::int64_t> elements = data.elements(matrix.global);
  if (std::min(matrix.rows, matrix.columns) < sparse_settings.shortest_side ||
      count(call.operands.back()) < sparse_settings.fewest_products ||
      std::ssize(elements) != matrix.rows * matrix.columns)
    return std::nullopt;
  const auto filled =
      std::ranges::count_if(elements, [](std::int64_t bits) { return std::bit_cast<double>(bits) != 0; });
  return filled > 0 && filled * sparse_settings.elements_per_filled <= std::ssize(elements)
             ? std::optional(matrix)
             : std::nullopt;
}

}  // namespace

void compress_matrices(ir::Module& module, ir::Function& function, ir::BoundData& data) {
  ir::Insertions insertions;
  ir::walk(function, function.body, [&](Value call) {
    const auto matrix = sparse_factor(module, function, data, function[call]);
    if (!matrix) return;
    const bool is_reverse = function[call].op == Op::NativeAdjoint;
    ir::Builder b(module, function, insertions.before(call));
    const Value table =
        shared_table(b, data, fmt::format("sparse.{}.{}.{}", matrix->global, matrix->rows, is_reverse), [&] {
          const std::span<const std::int64_t> elements = data.elements(matrix->global);
          return is_reverse ? native::compress_rows(elements, matrix->columns, matrix->rows, matrix->rows, 1)
                            : native::compress_rows(elements, matrix->rows, matrix->columns, 1, matrix->rows);
        });
    const std::array operand = {table, b.integer(0), function.size_of(table), b.integer(1)};
    ir::Native native = module.natives[ir::entry(function[call])];
    native.name = "sparse_multiply";
    function[call].payload = std::ssize(module.natives);
    module.natives.push_back(std::move(native));
    function[call].operands.insert(function[call].operands.end(), operand.begin(), operand.end());
  });
  insertions.apply(function, function.body);
}

}  // namespace jrjc::rows
