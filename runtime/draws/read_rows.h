#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "jrjc/draw.h"
#include "runtime/draws/model_names.h"
#include "runtime/draws/record.h"
#include "runtime/draws/tally.h"
#include "runtime/kernels/state.h"

namespace jrjc {

// All throw InputError for a bad row. The caller knows its file and line.

/// Gathers the rows of tidy CSV into draws.
class TidyRows {
 public:
  /// `tally_for` is asked once for each draw where it goes.
  TidyRows(ModelNameReader& names,
           std::function<ChainTally&(std::int64_t chain, std::int64_t draw)> tally_for)
      : names_(&names), tally_for_(std::move(tally_for)) {}

  void add(std::span<const std::string_view> cells);
  /// Ends the last draw.
  void finish();

 private:
  ModelNameReader* names_;
  std::function<ChainTally&(std::int64_t, std::int64_t)> tally_for_;
  ChainTally* tally_ = nullptr;
  std::int64_t chain_ = 0;
  std::int64_t draw_ = 0;
  /// Rows are compared with what the draw before had, which is usually the same.
  DrawLayout layout_;
  const ChainTally* laid_out_ = nullptr;
  std::vector<double> values_;
  double log_joint_ = 0;
};

/// Reads the rows of wide CSV, as the tidy rows that they stand for.
class WideRows {
 public:
  /// `kinds` is the content of the file's comment, or empty if all are to be called parameters. `header` and
  /// `tidy` must outlive it.
  WideRows(std::span<const std::string> header, std::string_view kinds, TidyRows& tidy);

  void add(std::span<const std::string_view> cells);

 private:
  std::span<const std::string> header_;
  std::vector<std::string_view> kinds_;
  TidyRows* tidy_;
};

/// Reads the rows of one chain's Stan CSV.
class StanRows {
 public:
  /// Columns take their kinds from `space`, or are all called parameters where it does not know them. Only
  /// jrjc's own files have such a record, and their columns get the names that they had in the run.
  StanRows(std::span<const std::string_view> header, const SpaceRecord& space, ChainTally& tally);

  /// Returns what the row says about the sampler's step, but for `reached_max_depth`.
  StepInfo add(std::span<const std::string_view> cells);

 private:
  ChainTally* tally_;
  std::vector<std::string> sampler_columns_;
  std::vector<double> values_;
};

}  // namespace jrjc
