#include "runtime/report/html.h"

#include <fmt/format.h>
#include <algorithm>
#include <cmath>

#include "runtime/summary/figures.h"
#include "support/names.h"

namespace jrjc::report {
namespace {

/// `top` is the probability that fills the cell.
std::string bar_cell(const SummaryTable::Bar& bar, double top) {
  const auto at = [&](double probability) { return std::clamp(100 * probability / top, 0.0, 100.0); };
  std::string marks = fmt::format(R"(<i class="fill" style="width:{:.1f}%"></i>)", at(bar.probability));
  if (bar.prior >= 0) marks += fmt::format(R"(<i class="prior" style="left:{:.1f}%"></i>)", at(bar.prior));
  if (bar.mcse > 0) {
    const double low = at(bar.probability - 2 * bar.mcse);
    marks += fmt::format(R"(<i class="error" style="left:{:.1f}%;width:{:.1f}%"></i>)", low,
                         at(bar.probability + 2 * bar.mcse) - low);
  }
  return fmt::format(R"(<td class="bar"><div>{}</div></td>)", marks);
}

/// The least round probability that no bar exceeds.
double top_of(std::span<const SummaryTable::Bar> bars) {
  double highest = 0;
  for (const SummaryTable::Bar& bar : bars) {
    highest = std::fmax(highest, std::fmax(bar.prior, bar.probability + 2 * std::fmax(bar.mcse, 0)));
  }
  for (const double top : {0.001, 0.01, 0.05, 0.1, 0.25, 0.5}) {
    if (highest <= top) return top;
  }
  return 1;
}

}  // namespace

std::string escape(std::string_view text) {
  std::string escaped;
  for (const char character : printable(text)) {
    switch (character) {
      case '&': escaped += "&amp;"; break;
      case '<': escaped += "&lt;"; break;
      case '>': escaped += "&gt;"; break;
      case '"': escaped += "&quot;"; break;
      case '\'': escaped += "&#39;"; break;
      default: escaped += character;
    }
  }
  return escaped;
}

std::string breakable(std::string_view name) {
  std::string html;
  for (const char character : escape(name)) {
    html += character;
    if (character == '_' || character == '+') html += "<wbr>";
  }
  return html;
}

std::string caption(std::string_view text) {
  return fmt::format("<p class=\"caption\">{}</p>\n", escape(text));
}

std::string to_html(const SummaryTable& table) {
  if (table.rows.empty()) return "";
  const double top = top_of(table.bars);
  const auto cells = [](std::span<const std::string> row, std::string_view tag) {
    std::string html;
    for (const std::string& cell : row) html += fmt::format("<{0}>{1}</{0}>", tag, escape(cell));
    return html;
  };
  std::string html = "<div class=\"scroll\"><table>\n<tr>" + cells(std::span(table.heading).first(1), "th");
  if (!table.bars.empty()) html += fmt::format(R"(<th class="bar"><span>0</span>{}</th>)", top);
  html += cells(std::span(table.heading).subspan(1), "th") + "</tr>\n";
  for (std::size_t i = 0; i < table.rows.size(); ++i) {
    const std::span<const std::string> row = table.rows[i];
    html += fmt::format("<tr><td>{}</td>{}{}</tr>\n", breakable(row[0]),
                        table.bars.empty() ? "" : bar_cell(table.bars[i], top), cells(row.subspan(1), "td"));
  }
  html += "</table></div>\n";
  if (table.hidden > 0) {
    html += caption(fmt::format("And {} more, which jrjc summary --all lists.",
                                with_commas(static_cast<std::int64_t>(table.hidden))));
  }
  return table.remark.empty() ? html : html + caption(table.remark);
}

std::string card(std::string_view name, std::string_view figures, std::string_view wide,
                 std::string_view narrow) {
  return fmt::format("<div class=\"card\"><div><h4>{}</h4><dl>{}</dl></div>{}{}</div>\n", breakable(name),
                     figures, wide, narrow);
}

std::string figure(std::string_view label, std::string_view value, bool doubtful) {
  return fmt::format("<dt>{}</dt><dd{}>{}</dd>", escape(label), doubtful ? " class=\"doubt\"" : "",
                     escape(value));
}

std::string mixing_figures(double ess, double rhat, bool ess_is_bound) {
  return figure("ESS", (ess_is_bound && ess > 0 ? ">" : "") + with_decimals(ess, 0), mixes_badly(ess, 1)) +
         figure("R-hat", with_decimals(rhat, 3), mixes_badly(not_defined, rhat));
}

bool mixes_badly(double ess, double rhat) { return ess < 100 || rhat > 1.01; }

}  // namespace jrjc::report
