#include "runtime/report/html.h"

#include <fmt/format.h>
#include <algorithm>
#include <cmath>

#include "runtime/summary/figures.h"
#include "support/names.h"

namespace jrjc::report {
namespace {

/// An image within the line, so that a copied row stays one row. `top` is the probability that fills it.
std::string bar_image(const SummaryTable::Bar& bar, double top) {
  const auto at = [&](double probability) {
    return std::clamp(std::fmax(100 * probability / top, 0), 0.0, 100.0);
  };
  std::string marks = fmt::format(R"(<rect class="main" width="{:.1f}%" height="14"/>)", at(bar.probability));
  const auto line = [&](std::string_view classes, double left, double right, int upper, int lower) {
    marks += fmt::format(R"(<line class="{}" x1="{:.1f}%" x2="{:.1f}%" y1="{}" y2="{}"/>)", classes, at(left),
                         at(right), upper, lower);
  };
  if (bar.prior >= 0) line("before", bar.prior, bar.prior, -2, 16);
  if (bar.mcse > 0) line("ink", bar.probability - 2 * bar.mcse, bar.probability + 2 * bar.mcse, 7, 7);
  return fmt::format(R"(<svg class="bar" aria-hidden="true">{}</svg>)", marks);
}

/// For an attribute, in which only a space of no width can let a long name break after its parts.
std::string label_of(std::string_view name) {
  std::string label = breakable(name);
  for (std::size_t at = label.find("<wbr>"); at != std::string::npos; at = label.find("<wbr>", at))
    label.replace(at, 5, "&#8203;");
  return label;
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
    if (character == '_' || character == '+' || character == ',') html += "<wbr>";
  }
  return html;
}

std::string caption(std::string_view text) {
  return fmt::format("<p class=\"caption\">{}</p>\n", escape(text));
}

std::string to_html(const SummaryTable& table, std::span<const std::vector<double>> shades) {
  if (table.rows.empty()) return "";
  // On a narrow screen, each row of a table with more columns becomes a block of labelled figures.
  constexpr std::size_t narrow_columns = 3;
  const double top = top_of(table.bars);
  std::string html =
      fmt::format("<div class=\"table\"><table{}>\n<thead><tr>",
                  table.heading.size() > narrow_columns || !table.bars.empty() ? " class=\"wide\"" : "");
  for (const std::string& cell : table.heading) html += "<th>" + breakable(cell) + "</th>";
  html += "</tr></thead>\n";
  for (std::size_t i = 0; i < table.rows.size(); ++i) {
    const SummaryTable::Row& row = table.rows[i];
    html += "<tr><td>" + breakable(row[0]) + "</td>";
    for (std::size_t k = 1; k < row.size(); ++k) {
      const bool has_bar = k == 1 && !table.bars.empty();
      const double shade = shades.empty() ? 0 : shades[i][k - 1];
      html += fmt::format(R"(<td data-label="{}"{}{}>{}{}</td>)", label_of(table.heading[k]),
                          has_bar ? R"( class="with-bar")" : "",
                          shade > 0 ? fmt::format(R"html( style="background:rgba(79,143,196,{:.2f})")html",
                                                  0.05 + 0.8 * shade)
                                    : "",
                          escape(row[k]), has_bar ? bar_image(table.bars[i], top) : "");
    }
    html += "</tr>\n";
  }
  html += "</table></div>\n";
  std::string remark = table.remark;
  if (const auto left_out = static_cast<std::int64_t>(table.hidden + table.unlisted); left_out > 0) {
    remark =
        fmt::format("And {} more{}. {}", with_commas(left_out),
                    table.unlisted == 0 ? ", which jrjc summary --all lists"
                    : table.hidden == 0 ? ""
                                        : fmt::format(", of which jrjc summary --all lists {}", table.hidden),
                    remark);
  }
  return remark.empty() ? html : html + caption(remark);
}

std::string titled(const SummaryTable& table, std::string_view introduction) {
  if (table.rows.empty()) return "";
  return fmt::format("<h3>{}</h3>{}{}", escape(table.title),
                     introduction.empty() ? "" : caption(introduction), to_html(table));
}

std::string describe_bars(const SummaryTable& table) {
  if (table.bars.empty()) return "";
  return fmt::format(
      "The bars run from 0 to {}{}.{}", top_of(table.bars),
      std::ranges::any_of(table.bars, [](const SummaryTable::Bar& bar) { return bar.mcse > 0; })
          ? ", with whiskers of two Monte Carlo standard errors (MCSE)"
          : "",
      table.bars.front().prior >= 0 ? " The orange mark is the prior." : "");
}

std::string card(std::string_view name, std::string_view figures, std::string_view wide,
                 std::string_view narrow, bool troubled) {
  return fmt::format("<div class=\"card{}\"><div><h4>{}</h4><dl>{}</dl></div>{}{}</div>\n",
                     troubled ? "" : " unprinted", breakable(name), figures, wide, narrow);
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
