#include "runtime/data/factor.h"

#include <fmt/format.h>
#include <map>
#include <set>

#include "jrjc/error.h"
#include "runtime/data/bound_value.h"
#include "runtime/data/table_block.h"
#include "support/names.h"

namespace jrjc {
namespace {

std::string labels_in(const Table& table, const Block& block) {
  constexpr std::size_t most_shown = 30;
  std::set<std::string> labels;
  for (const Table::Row& row : table.rows_from(block.first_row))
    labels.insert(table.text(row, block.first_column));
  std::string text;
  for (std::size_t count = 0; const std::string& label : labels) {
    if (count++ == most_shown) return text + ",...";
    text += (count > 1 ? "," : "") + printable(label.substr(0, 60));
  }
  return text;
}

}  // namespace

std::vector<double> read_factor(std::istream& input, const std::string& origin, const std::string& header,
                                std::span<const std::string> levels, const TableOptions& options) {
  if (header.empty()) throw InputError(fmt::format("{}: the header of the column to read is empty", origin));
  const Table table(input, origin, header, options);
  const Block block = find_column(table, header);
  if (levels.empty()) {
    throw InputError(fmt::format("{}: name the levels of {} in the order of their numbers, as in {}={}",
                                 origin, quoted_text(header), printable(header), labels_in(table, block)));
  }
  std::map<std::string, double> numbers;
  for (const std::string& level : levels) {
    // The table spells a number in its shortest form.
    const CellContent content = classify(trimmed(level));
    const std::string label =
        is_numeric(content.kind) ? fmt::format("{}", content.value) : std::string(trimmed(level));
    if (label.empty() || !numbers.emplace(label, numbers.size() + 1).second)
      throw InputError(fmt::format("{}: the level {} of {} is empty or named twice", origin,
                                   quoted_text(level), quoted_text(header)));
  }
  std::vector<double> codes;
  for (const Table::Row& row : table.rows_from(block.first_row)) {
    const std::string label = table.text(row, block.first_column);
    const auto found = numbers.find(label);
    if (found == numbers.end()) {
      throw InputError(fmt::format("{}: {} is not among the levels that were named for {}; the column has {}",
                                   table.place(row, block.first_column), quoted_text(label),
                                   quoted_text(header), labels_in(table, block)));
    }
    codes.push_back(found->second);
  }
  return codes;
}

}  // namespace jrjc
