#include "runtime/draws/tidy_csv.h"

#include <fmt/format.h>

#include "runtime/draws/csv_lines.h"
#include "support/names.h"

namespace jrjc {

std::string tidy_preamble(const RunRecord& record, std::string_view diagnostics) {
  return fmt::format("# jrjc {} tidy draws\n{}{}\n# diagnostics={}\n{}\n", JRJC_VERSION, run_comment,
                     to_json(record), diagnostics, tidy_header);
}

void append_tidy_rows(const Draw& draw, std::string& text) {
  const std::size_t start = text.size();
  for (const std::int64_t number : {std::int64_t{draw.chain}, draw.number, draw.layout->model_id}) {
    append_integer(number, text);
    text += ',';
  }
  append_name_cell(draw.layout->model_name, text);
  text += ',';
  const std::size_t prefix_size = text.size() - start;
  std::string suffix = ",";
  append_value(draw.log_joint, suffix);
  suffix += '\n';

  if (draw.values.empty()) text += "model,," + suffix;
  for (std::size_t i = 0; i < draw.values.size(); ++i) {
    const Column& column = draw.layout->columns[i];
    if (i > 0) text.append(text, start, prefix_size);
    text += to_string(column.kind);
    text += ',';
    append_name_cell(column.name, text);
    text += ',';
    append_value(draw.values[i], text);
    text += suffix;
  }
}

}  // namespace jrjc
