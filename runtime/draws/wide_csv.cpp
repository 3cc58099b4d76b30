#include "runtime/draws/wide_csv.h"

#include <fmt/format.h>
#include <utility>

#include "runtime/draws/csv_lines.h"
#include "support/names.h"

namespace jrjc {
namespace {

constexpr std::size_t written_at_once = 1 << 18;

void write_rows(const ChainRecord& chain, const ChainTally& tally, std::span<const QuantitySummary> columns,
                File& file) {
  std::vector<const ChainTally::Quantity*> quantities;
  for (const QuantitySummary& column : columns) quantities.push_back(tally.find(column.name));
  ChainTally::Reader reader(tally);
  std::string rows;
  tally.replay_models([&](const ChainTally::Stay& stay) {
    for (std::int64_t draw = stay.first_draw; draw < stay.first_draw + stay.draws; ++draw) {
      for (const std::int64_t number : {std::int64_t{chain.number}, chain.first_draw + draw, stay.model_id}) {
        append_integer(number, rows);
        rows += ',';
      }
      append_name_cell(stay.model_name, rows);
      append_value(reader.log_joint(draw), rows += ',');
      for (const ChainTally::Quantity* quantity : quantities) {
        rows += ',';
        if (const auto value = quantity != nullptr ? reader.value(*quantity, draw) : std::nullopt)
          append_value(*value, rows);
      }
      rows += '\n';
      if (rows.size() >= written_at_once) file.append(std::exchange(rows, {}));
    }
  });
  file.append(rows);
}

}  // namespace

void write_wide(const RunRecord& record, const RunSummary& summary, std::string_view diagnostics,
                std::span<const ChainTally* const> tallies, File& file) {
  std::string header(wide_header);
  std::string kinds;
  for (const QuantitySummary& quantity : summary.quantities) {
    append_name_cell(quantity.name, header += ',');
    kinds += to_string(quantity.kind).front();
  }
  file.append(fmt::format("# jrjc {} wide draws\n{}{}\n# diagnostics={}\n{}{}\n{}\n", JRJC_VERSION,
                          run_comment, to_json(record), diagnostics, kinds_comment, kinds, header));
  for (std::size_t next = 0; const ChainRecord& chain : record.chains) {
    if (chain.draws > 0) write_rows(chain, *tallies[next++], summary.quantities, file);
  }
}

}  // namespace jrjc
