#pragma once

#include <string>
#include <string_view>

#include "jrjc/draw.h"
#include "runtime/draws/record.h"

namespace jrjc {

inline constexpr std::string_view tidy_header =
    "chain,draw,model_id,model_name,kind,parameter,value,log_joint";

/// Everything before the rows. `diagnostics` is the summary as JSON.
std::string tidy_preamble(const RunRecord& record, std::string_view diagnostics);
void append_tidy_rows(const Draw& draw, std::string& text);

}  // namespace jrjc
