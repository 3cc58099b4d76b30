#include <fmt/format.h>
#include <algorithm>
#include <map>

#include "jrjc/summary.h"
#include "runtime/summary/tables.h"
#include "support/host_boundary.h"
#include "support/names.h"

namespace jrjc {
namespace {

/// The parameters of a terminal's escape codes.
constexpr std::string_view bold = "1", faint = "2", red = "1;31", green = "1;32";

/// A longer name gets a line to itself, so that it does not push every number to the right.
constexpr std::size_t widest_name = 48;

/// In a terminal's columns, which fmt tells only through its padding.
std::size_t width_of(std::string_view text) {
  return 2 * text.size() - fmt::formatted_size("{:{}}", text, text.size());
}

class TextWriter {
 public:
  explicit TextWriter(const TextStyle& style) : style_(style) {}

  [[nodiscard]] const std::string& text() const { return text_; }

  void heading(std::string_view title, std::string_view colour = bold) {
    text_ += fmt::format("{}{}\n", text_.empty() ? "" : "\n", paint(printable(title), colour));
  }

  /// Lines after the first are indented by `indent`.
  void paragraph(std::string_view lead, std::string_view sentences, std::size_t indent,
                 std::string_view lead_colour = "") {
    const std::string words = printable(sentences);
    text_ += paint(lead, lead_colour);
    std::size_t column = lead.size();
    for (std::size_t start = 0; start < words.size();) {
      const std::size_t end = std::min(words.find(' ', start + 1), words.size());
      std::string_view word = std::string_view(words).substr(start, end - start);
      if (style_.width > 0 && start > 0 && column + width_of(word) > style_.width) {
        text_ += '\n' + std::string(column = indent, ' ');
        word.remove_prefix(1);
      }
      text_ += word;
      column += width_of(word);
      start = end;
    }
    text_ += '\n';
  }

  void table(SummaryTable table) {
    if (table.rows.empty()) return;
    heading(table.title);
    table.rows.insert(table.rows.begin(), table.heading);
    std::vector<std::size_t> widths(table.heading.size());
    for (SummaryTable::Row& row : table.rows) {
      row[0] = printable(row[0]);
      if (width_of(row[0]) <= widest_name) widths[0] = std::max(widths[0], width_of(row[0]));
      for (std::size_t i = 1; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
    }
    for (const SummaryTable::Row& row : table.rows) {
      std::string line = fmt::format("  {:{}}", row[0], widths[0]);
      if (width_of(row[0]) > widest_name) line += '\n' + std::string(widths[0] + 2, ' ');
      for (std::size_t i = 1; i < row.size(); ++i) line += fmt::format("  {:>{}}", row[i], widths[i]);
      text_ += paint(line, &row == table.rows.data() ? faint : "") + '\n';
    }
    more(table.hidden, table.unlisted);
    if (!table.remark.empty()) paragraph("  ", table.remark, 2);
  }

  /// Of those on one topic only the first is shown, unless the style asks for every row.
  void warnings(std::span<const Warning> all, bool serious) {
    const bool whole = style_.rows == TextStyle::all_rows;
    std::vector<const Warning*> shown;
    std::map<std::string_view, std::size_t> on_topic;
    for (const Warning& warning : all) {
      if (warning.serious != serious) continue;
      if (whole || warning.topic.empty() || on_topic[warning.topic]++ == 0) shown.push_back(&warning);
    }
    if (shown.empty()) return;
    heading(serious ? "Warnings" : "Notes", serious ? red : bold);
    const std::size_t count = std::min(shown.size(), style_.rows);
    for (const Warning* warning : std::span(shown).first(count)) {
      const std::size_t alike = on_topic[warning->topic];
      paragraph("  - ",
                warning->text + (alike > 1 ? fmt::format(" ({} more like this: --all)", alike - 1) : ""), 4);
    }
    more(shown.size() - count);
  }

  void list(std::string_view title, std::span<const std::string> items) {
    if (items.empty()) return;
    heading(title);
    const std::size_t count = std::min(items.size(), style_.rows);
    for (const std::string& item : items.first(count)) paragraph("  - ", item, 4);
    more(items.size() - count);
  }

  void blank_line() { text_ += '\n'; }

 private:
  [[nodiscard]] std::string paint(std::string_view text, std::string_view colour) const {
    return style_.colour && !colour.empty() ? fmt::format("\x1b[{}m{}\x1b[0m", colour, text)
                                            : std::string(text);
  }

  void more(std::size_t hidden, std::size_t unlisted = 0) {
    if (hidden + unlisted == 0) return;
    const std::string advice = hidden == 0     ? ""
                               : unlisted == 0 ? " (--all shows them)"
                                               : fmt::format(" (--all shows {} of them)", hidden);
    text_ += paint(fmt::format("  ... and {} more{}", hidden + unlisted, advice), faint) + '\n';
  }

  TextStyle style_;
  std::string text_;
};

void write_evidences(const RunSummary& summary, const TextStyle& style, TextWriter& writer) {
  writer.table(evidence_table(summary, style.rows));
  writer.list("Divided out of the densities", describe_divisors(summary));
}

void write_comparison(const RunSummary& summary, const TextStyle& style, TextWriter& writer) {
  write_evidences(summary, style, writer);
  if (summary.models.size() > 2) writer.table(inclusion_table(summary, style.rows));
  writer.table(varied_model_table(summary, style.rows));
  writer.table(varied_inclusion_table(summary, style.rows));
  writer.table(loo_table(summary, style.rows));
}

void write_draws(const RunSummary& summary, const TextStyle& style, TextWriter& writer) {
  writer.heading(describe_draws(summary), "");
  const bool subsets = summary.kind == SpaceKind::Subset;
  if (subsets) writer.table(inclusion_table(summary, style.rows));
  writer.table(size_table(summary, style.rows));
  writer.table(model_table(summary, subsets ? style.rows - style.rows / 2 : style.rows));
  write_evidences(summary, style, writer);
  if (!subsets) writer.table(inclusion_table(summary, style.rows));
  writer.table(loo_table(summary, style.rows));
  for (SummaryTable& table : quantity_tables(summary, style.rows)) writer.table(std::move(table));
  if (summary.kind != SpaceKind::Single) {
    if (style.rows == TextStyle::all_rows) writer.table(move_table(summary, style.rows));
    writer.blank_line();
    writer.paragraph("", describe_jumps(summary), 0);
  }
}

}  // namespace

std::string to_text(const RunSummary& summary, const TextStyle& style) {
  const ArithmeticScope scope;
  TextWriter writer(style);
  (summary.draws > 0 ? write_draws : write_comparison)(summary, style, writer);
  writer.warnings(summary.warnings, false);
  writer.warnings(summary.warnings, true);
  writer.blank_line();
  writer.paragraph("Verdict: ", verdict(summary), 2, summary.reliable() ? green : red);
  return writer.text();
}

}  // namespace jrjc
