#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "jrjc/draw.h"
#include "jrjc/summary.h"
#include "runtime/draws/record.h"
#include "runtime/kernels/kernel.h"

namespace jrjc {

/// What starts the comment that holds the run's record, in both formats.
inline constexpr std::string_view run_comment = "# run=";

inline constexpr std::string_view tidy_header =
    "chain,draw,model_id,model_name,kind,parameter,value,log_joint";

/// Everything before the rows.
std::string tidy_preamble(const RunRecord& record, const RunSummary& summary);
void append_tidy_rows(const Draw& draw, std::string& text);

/// The file of chain `number`. As in CmdStan, it is `path` for one chain, and `stem_number.csv` for several.
std::filesystem::path stan_file_name(const std::filesystem::path& path, int number, bool several_chains);
/// The line of column names, with no line end.
std::string stan_header(const DrawLayout& layout);
/// Everything before and after the rows. `record` has one chain.
std::string stan_preamble(const RunRecord& record, const KernelSettings& kernel, const DrawLayout& layout);
std::string stan_postamble(const ChainRecord& chain);
void append_stan_row(const Draw& draw, const StepInfo& step, std::string& text);

}  // namespace jrjc
