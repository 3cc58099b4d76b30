#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "runtime/report/chart.h"
#include "runtime/summary/summarize.h"

namespace jrjc::report {

/// What the page is about.
struct Subject {
  const RunRecord& record;
  const RunSummary& summary;
  Tallies tallies;
  /// The first few chains, which traces show.
  Tallies traced;
  /// Of the longest of those.
  std::int64_t draws = 0;
  /// Spans that many draws, by their numbers.
  Axis draw_axis;
  /// HTML that names each traced chain in its colour.
  std::string legend;
};

struct Section {
  std::string title;
  /// HTML. A section without any is left out.
  std::string body;
};

Section model_section(const Subject& subject);
Section inclusion_section(const Subject& subject);
Section size_section(const Subject& subject);
Section model_trace_section(const Subject& subject);
Section transition_section(const Subject& subject);
Section move_section(const Subject& subject);
Section sampler_section(const Subject& subject);
Section parameter_section(const Subject& subject);

}  // namespace jrjc::report
