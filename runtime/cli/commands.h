#pragma once

#include "runtime/cli/arguments.h"

namespace jrjc::cli {

enum class ExitStatus : std::uint8_t { Done = 0, Failed = 1, BadInput = 2, Interrupted = 130 };

ExitStatus run_check(const Arguments& arguments);
ExitStatus run_compile(const Arguments& arguments);
ExitStatus run_log_density(const Arguments& arguments);
ExitStatus run_validate(const Arguments& arguments);
ExitStatus run_sample(const Arguments& arguments);
ExitStatus run_summary(const Arguments& arguments);
ExitStatus run_report(const Arguments& arguments);
ExitStatus run_evidence(const Arguments& arguments);
ExitStatus run_compare(const Arguments& arguments);
ExitStatus run_generate(const Arguments& arguments);

/// Throws RunError if standard output cannot be written.
void flush_output();

}  // namespace jrjc::cli
