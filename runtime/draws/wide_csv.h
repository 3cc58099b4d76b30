#pragma once

// One row for each draw and one column for each quantity, which is empty where the draw's model lacks it.

#include <span>
#include <string_view>

#include "runtime/draws/record.h"
#include "runtime/draws/tally.h"
#include "support/file.h"

namespace jrjc {

/// The columns before the quantities.
inline constexpr std::string_view wide_header = "chain,draw,model_id,model_name,log_joint";
inline constexpr std::size_t wide_leading_cells = 5;
/// What starts the comment that has a letter for each quantity: the first of its ValueKind's name.
inline constexpr std::string_view kinds_comment = "# kinds=";

/// `tallies` are of the record's chains that have draws, and `diagnostics` is `summary` as JSON.
void write_wide(const RunRecord& record, const RunSummary& summary, std::string_view diagnostics,
                std::span<const ChainTally* const> tallies, File& file);

}  // namespace jrjc
