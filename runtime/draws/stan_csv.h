#pragma once

// Stan's CSV, laid out as its readers need it: CmdStan's stansummary, cmdstanpy, cmdstanr and ArviZ.

#include <cstddef>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "jrjc/draw.h"
#include "runtime/draws/record.h"

namespace jrjc {

/// The number of array dimensions of each tuple, by its name: `t`, or `t.2` for one in a slot.
using TupleRanks = std::map<std::string, std::size_t, std::less<>>;

/// The file of chain `number`. As in CmdStan, it is `path` for one chain, and `stem_number.csv` for several.
std::filesystem::path stan_file_name(const std::filesystem::path& path, int number, bool several_chains);

/// A row with the values in the draw's own order.
void append_stan_row(const Draw& draw, const StepInfo& step, std::string& text);

/// The columns of a file. A draw has each slot of an array of tuples as one array, `t.2[1]`, and Stan has
/// each tuple together, `t.1:2`. Without ranks, the columns stay in the draw's order.
class StanColumns {
 public:
  explicit StanColumns(const DrawLayout& layout, const TupleRanks& ranks = {});

  /// The line of names, with no line end.
  [[nodiscard]] const std::string& header() const { return header_; }
  /// Appends a line of `append_stan_row` with its cells in this order, and a line end.
  void append_row(std::string_view line, std::string& text) const;

 private:
  std::string header_;
  /// The cell of a row that goes in each column. Empty if none moves.
  std::vector<std::size_t> order_;
};

/// What a draw calls a column of such a file.
std::string name_in_draw(std::string_view stan_name);

/// Everything before and after the rows. `record` has one chain.
std::string stan_preamble(const RunRecord& record, const KernelSettings& kernel, const StanColumns& columns);
std::string stan_postamble(const ChainRecord& chain);

}  // namespace jrjc
