// The tables of a summary, for a spreadsheet or a manuscript.

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>

#include "jrjc/error.h"
#include "runtime/summary/tables.h"
#include "support/host_boundary.h"
#include "support/names.h"

namespace jrjc {
namespace {

using Row = SummaryTable::Row;

struct NamedTable {
  std::string_view name;
  SummaryTable table;
};

std::vector<NamedTable> tables_of(RunSummary summary) {
  constexpr std::size_t all = TextStyle::all_rows;
  constexpr std::size_t most_paired = 8;
  if (summary.reference_model.empty()) set_reference(summary, summary.models.front().name);
  const Effects effects = effects_of(summary);
  std::vector<NamedTable> tables{
      {"models", comparison_table(summary, all)},
      {"inclusion", inclusion_table(summary, all)},
      {"sizes", size_table(summary, all)},
      {"evidence", evidence_table(summary, all)},
      {"pairs", pair_table(summary, most_paired)},
      {"effects", effect_table(effects, all)},
      {"transformed", interval_table("Transformed parameters", effects.transformed, all, false)},
      {"generated", interval_table("Generated quantities", effects.generated, all, false)},
      {"loo", loo_table(summary, all)},
      {"vary", varied_model_table(summary, all)},
      {"vary-inclusion", varied_inclusion_table(summary, all)}};
  std::erase_if(tables, [](const NamedTable& each) { return each.table.rows.empty(); });
  return tables;
}

template <class Convert>
std::string joined(const Row& row, std::string_view separator, const Convert& convert) {
  std::string line;
  for (const std::string& cell : row)
    line += (&cell == row.data() ? "" : std::string(separator)) + convert(cell);
  return line;
}

std::string csv_text(std::string_view text) {
  std::string cell;
  append_name_cell(printable(text), cell);
  return cell;
}

/// Only the heading and the first column hold names. What is not defined is empty.
std::string to_csv(const SummaryTable& table, bool with_title) {
  std::string text =
      (with_title ? csv_text(table.title) + '\n' : "") + joined(table.heading, ",", csv_text) + '\n';
  for (const Row& row : table.rows) {
    text += csv_text(row[0]);
    for (const std::string& cell : std::span(row).subspan(1)) text += cell == "-" ? "," : ',' + cell;
    text += '\n';
  }
  return text;
}

std::string markdown_text(std::string_view text) {
  std::string escaped;
  for (const char character : printable(text)) {
    if (std::string_view("\\`*_[]<|&~$").find(character) != std::string_view::npos) escaped += '\\';
    escaped += character;
  }
  return escaped;
}

std::string to_markdown(const SummaryTable& table) {
  const auto line = [](const Row& row) { return "| " + joined(row, " | ", markdown_text) + " |\n"; };
  std::string text = "### " + markdown_text(table.title) + "\n\n" + line(table.heading) + "|:---|";
  for (std::size_t i = 1; i < table.heading.size(); ++i) text += "---:|";
  text += '\n';
  for (const Row& row : table.rows) text += line(row);
  return table.remark.empty() ? text : text + '\n' + markdown_text(table.remark) + '\n';
}

std::string latex_text(std::string_view text) {
  std::string escaped;
  for (const char character : printable(text)) {
    switch (character) {
      case '\\': escaped += "\\textbackslash{}"; break;
      case '~': escaped += "\\textasciitilde{}"; break;
      case '^': escaped += "\\textasciicircum{}"; break;
      case '<':
      case '>':
      case '|': escaped += fmt::format("${}$", character); break;
      case '#':
      case '$':
      case '%':
      case '&':
      case '_':
      case '{':
      case '}': escaped += {'\\', character}; break;
      // At the start of a row, these would be taken for an argument of the line break before them.
      case '[':
      case '*': escaped += escaped.empty() ? std::string{'{', character, '}'} : std::string{character}; break;
      default: escaped += character;
    }
  }
  return escaped;
}

/// With a true minus sign, and a power of ten for an exponent.
std::string latex_number(std::string_view cell) {
  if (cell == "-" || cell.empty()) return "--";
  if (cell.find_first_not_of("0123456789.e+-<>") != cell.npos) return latex_text(cell);
  const std::size_t mark = cell.find('e');
  if (mark != cell.npos)
    return fmt::format("${} \\times 10^{{{}}}$", cell.substr(0, mark),
                       std::stod(std::string(cell.substr(mark + 1))));
  return cell.find_first_of("-<>") == cell.npos ? std::string(cell) : fmt::format("${}$", cell);
}

/// It needs no package.
std::string to_latex(const SummaryTable& table) {
  std::string text = fmt::format(
      "\\begin{{table}}\n\\centering\n\\caption{{{}}}\n\\begin{{tabular}}{{l{}}}\n\\hline\n{} "
      "\\\\\n\\hline\n",
      latex_text(table.title + (table.remark.empty() ? "" : ". " + table.remark)),
      std::string(table.heading.size() - 1, 'r'), joined(table.heading, " & ", latex_text));
  for (const Row& row : table.rows)
    text +=
        latex_text(row[0]) + " & " + joined({row.begin() + 1, row.end()}, " & ", latex_number) + " \\\\\n";
  return text + "\\hline\n\\end{tabular}\n\\end{table}\n";
}

}  // namespace

std::string to_tables(const RunSummary& summary, std::string_view format, std::string_view table) {
  const ArithmeticScope scope;
  if (format != "csv" && format != "markdown" && format != "latex")
    throw InputError(fmt::format("--format takes csv, markdown or latex, not '{}'", printable(format)));
  std::string text;
  std::vector<std::string_view> names;
  for (const auto& [name, content] :
       summary.models.empty() ? std::vector<NamedTable>() : tables_of(summary)) {
    names.push_back(name);
    if (!table.empty() && name != table) continue;
    if (!text.empty()) text += '\n';
    text += format == "csv"     ? to_csv(content, table.empty())
            : format == "latex" ? to_latex(content)
                                : to_markdown(content);
  }
  if (text.empty() && !table.empty())
    throw InputError(
        fmt::format("--table {}: the tables here are {}", printable(table), fmt::join(names, ", ")));
  return text;
}

}  // namespace jrjc
