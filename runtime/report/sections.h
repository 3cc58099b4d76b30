#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "runtime/report/chart.h"
#include "runtime/summary/summarize.h"

namespace jrjc::report {

/// What the page is about.
struct Subject {
  const RunRecord& record;
  /// Its reference is the most probable model, unless the user chose another.
  const RunSummary& summary;
  /// None, on a page about evidences alone.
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
  /// Paper gets only what the verdict rests on.
  bool is_printed = true;
};

/// What the data and the priors each did to the answer, in a sentence or two. Empty for one model.
std::string describe_priors(const RunSummary& summary);

/// Of a count family: the variables whose length differs between the sizes that were visited.
std::set<std::string_view> growing_variables(const RunSummary& summary);

// The results.

Section model_section(const Subject& subject);
Section inclusion_section(const Subject& subject);
Section sensitivity_section(const Subject& subject);
Section size_section(const Subject& subject);
Section effect_section(const Subject& subject);
Section density_section(const Subject& subject);
Section derived_section(const Subject& subject);
Section loo_section(const Subject& subject);
/// `day` is that of the run.
Section source_section(const Subject& subject, std::string_view day);

// The diagnostics.

Section check_section(const Subject& subject);
Section model_trace_section(const Subject& subject);
Section transition_section(const Subject& subject);
Section move_section(const Subject& subject);
Section sampler_section(const Subject& subject);
Section trace_section(const Subject& subject);

}  // namespace jrjc::report
