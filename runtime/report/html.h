#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "runtime/summary/tables.h"

namespace jrjc::report {

/// The style sheet has a colour for this many chains, as the classes `c0`, `c1` and so on.
inline constexpr std::size_t chain_colours = 8;

std::string_view style_sheet();

/// `text` as it is safe in an element or a quoted attribute. Everything from a user passes through here.
std::string escape(std::string_view text);

/// The same for an element, where a long name may be broken after its parts.
std::string breakable(std::string_view name);

/// A remark on how to read what follows.
std::string caption(std::string_view text);

/// With a bar in each row that has one. Empty for a table with no rows. `shades` may have, for each row, how
/// dark each cell after the first is, from 0 to 1.
std::string to_html(const SummaryTable& table, std::span<const std::vector<double>> shades = {});
/// The same under its title, and under `introduction` if there is one.
std::string titled(const SummaryTable& table, std::string_view introduction = "");
/// What the bars of a table mean.
std::string describe_bars(const SummaryTable& table);

/// A row of the page: a name with some figures under it, a wide plot and a narrow one. `name` is plain text.
/// It is printed only if it is `troubled`.
std::string card(std::string_view name, std::string_view figures, std::string_view wide,
                 std::string_view narrow, bool troubled);

/// One line of a card's figures.
std::string figure(std::string_view label, std::string_view value, bool doubtful = false);
/// The lines for ESS and R-hat, marked where they are in doubt.
std::string mixing_figures(double ess, double rhat, bool ess_is_bound = false);
bool mixes_badly(double ess, double rhat);

}  // namespace jrjc::report
