#include "compiler/pipeline/pass_table.h"

#include "compiler/passes/carry.h"
#include "compiler/passes/counted_loops.h"
#include "compiler/passes/dead_code.h"
#include "compiler/passes/dead_fills.h"
#include "compiler/passes/dead_stores.h"
#include "compiler/passes/exponential_scales.h"
#include "compiler/passes/factor_sums.h"
#include "compiler/passes/first_additions.h"
#include "compiler/passes/flatten.h"
#include "compiler/passes/fuse.h"
#include "compiler/passes/hoist.h"
#include "compiler/passes/interchange.h"
#include "compiler/passes/known_globals.h"
#include "compiler/passes/lift.h"
#include "compiler/passes/log_terms.h"
#include "compiler/passes/privatize.h"
#include "compiler/passes/rejections.h"
#include "compiler/passes/separate_data.h"
#include "compiler/passes/share_calls.h"
#include "compiler/passes/share_rows.h"
#include "compiler/passes/simplify.h"
#include "compiler/passes/single_elements.h"
#include "compiler/passes/stages.h"
#include "compiler/passes/tabulate.h"
#include "compiler/passes/target_terms.h"
#include "compiler/passes/whole_copies.h"
#include "compiler/rows/collapse.h"
#include "compiler/rows/compress.h"
#include "compiler/rows/segment.h"
#include "compiler/rows/split_terms.h"
#include "compiler/rows/subsets.h"
#include "compiler/rows/tile.h"

namespace jrjc::pipeline {
namespace {

using Steps = std::vector<const Pass*>;

/// `rewrite` takes the function, perhaps after the module and before the data. It may say whether it changed
/// anything.
template <class Result, class... Parameters>
Pass pass(std::string_view name, Result (*rewrite)(Parameters...), Steps steps = {}) {
  const auto call = [rewrite](const Subject& subject) {
    if constexpr (sizeof...(Parameters) == 1) {
      return rewrite(subject.function);
    } else if constexpr (sizeof...(Parameters) == 2) {
      return rewrite(subject.module, subject.function);
    } else {
      return rewrite(subject.module, subject.function, *subject.data);
    }
  };
  if constexpr (std::is_void_v<Result>) {
    const auto always = [call](const Subject& subject) {
      call(subject);
      return true;
    };
    return {name, always, std::move(steps)};
  } else {
    return {name, call, std::move(steps)};
  }
}

Pass required(Pass pass) {
  pass.is_required = true;
  return pass;
}

Pass group(std::string_view name, Steps steps) { return {.name = name, .steps = std::move(steps)}; }

struct Passes {
  Pass resolve_stages = required(pass("resolve-stages", passes::resolve_stage_queries));
  Pass check_terms = required(pass("check-terms", passes::check_target_terms));
  Pass drop_partials = pass("drop-partials", passes::drop_partials);
  Pass constant_globals = required(pass("constant-globals", passes::note_constant_globals));

  Pass simplify = pass("simplify", passes::simplify);
  Pass dead_code = pass("dead-code", passes::remove_dead_code);
  Pass dead_stores = pass("dead-stores", passes::remove_dead_stores, {&dead_code});
  Pass clean_up = group("clean-up", {&simplify, &dead_code, &dead_stores});
  /// Code that has just been made is full of cells. Only once they are gone do the branches and loops around
  /// them look small enough to be removed.
  Pass deep_clean_up = group("deep-clean-up", {&clean_up, &clean_up});

  Pass fuse = pass("fuse", passes::fuse_loops, {&clean_up});
  Pass hoist = pass("hoist", passes::hoist_invariants, {&clean_up});
  Pass loops = group("loops", {&fuse, &hoist});
  Pass flatten = pass("flatten", passes::flatten_loops, {&clean_up, &loops});

  Pass share_calls = pass("share-calls", passes::share_native_calls, {&clean_up});

  Pass setup = group("setup", {&drop_partials, &deep_clean_up, &share_calls, &constant_globals});

  Pass sink_target = pass("sink-target", passes::sink_target);
  Pass constant_partials = pass("constant-partials", passes::drop_constant_partials);
  Pass reject_infinite = pass("reject-infinite", passes::reject_infinite_terms);
  Pass separate = pass("separate-data", passes::separate_data, {&clean_up});
  Pass lift = pass("lift", passes::lift_early_values);
  Pass split_target = pass("split-target", passes::split_target);
  Pass stage =
      group("stage", {&clean_up, &sink_target, &loops, &share_calls, &constant_partials, &sink_target,
                      &clean_up, &reject_infinite, &separate, &lift, &clean_up, &split_target});

  Pass use_data = pass("use-data", passes::note_bound_globals, {&clean_up});
  Pass thin_rejections = pass("thin-rejections", passes::thin_rejections);
  Pass whole_copies = pass("whole-copies", passes::remove_whole_copies, {&clean_up, &loops});
  Pass count_loops = pass("count-loops", passes::count_while_loops, {&deep_clean_up});
  Pass privatize = pass("privatize", passes::privatize_rows, {&clean_up, &loops});
  Pass interchange = pass("interchange", passes::interchange_loops, {&loops});
  Pass subsets = pass("subsets", rows::recompute_subsets, {&use_data, &loops});
  Pass collapse = pass("collapse", rows::collapse_rows, {&use_data});
  Pass split_terms = pass("split-terms", rows::split_terms, {&clean_up, &collapse});
  Pass segment = pass("segment", rows::segment_rows, {&use_data});
  Pass single_elements = pass("single-elements", passes::recompute_single_elements, {&clean_up});
  Pass cancel_exponentials = pass("cancel-exponentials", passes::cancel_exponentials, {&clean_up});
  Pass tabulate = pass("tabulate", passes::tabulate_gathers);
  Pass specialize =
      group("specialize", {&count_loops, &thin_rejections, &loops, &flatten, &whole_copies, &privatize,
                           &subsets, &interchange, &sink_target, &collapse, &split_terms, &segment,
                           &single_elements, &tabulate, &loops, &cancel_exponentials, &thin_rejections});

  Pass dead_fills = pass("dead-fills", passes::remove_dead_fills);
  Pass log_terms = pass("log-terms", passes::separate_log_terms);
  Pass carry = pass("carry", passes::carry_recurrences);
  Pass factor_sums = pass("factor-sums", passes::factor_sums, {&dead_code});
  Pass invert_exponentials = pass("invert-exponentials", passes::invert_exponentials);
  Pass fuse_siblings = pass("fuse-siblings", passes::fuse_siblings);
  Pass first_additions = pass("first-additions", passes::store_first_additions);
  Pass finish = group("finish", {&drop_partials, &deep_clean_up, &loops, &flatten, &dead_fills, &log_terms,
                                 &clean_up, &factor_sums, &invert_exponentials, &fuse_siblings, &clean_up,
                                 &first_additions, &clean_up, &carry});
  Pass tile = pass("tile", rows::tile_matrices, {&dead_code});
  Pass compress = pass("compress", rows::compress_matrices);
  Pass arrange = group("arrange", {&tile, &compress});
  Pass share_rows = pass("share-rows", passes::share_rows);

  PassTable table{.prepare = resolve_stages,
                  .explain = check_terms,
                  .clean_up = clean_up,
                  .setup = setup,
                  .stage = stage,
                  .use_data = use_data,
                  .specialize = specialize,
                  .finish = finish,
                  .arrange = arrange,
                  .share = share_rows};
};

}  // namespace

const PassTable& pass_table() {
  // Never destroyed, since a host's thread may be compiling while its process exits.
  static const auto* const all = new Passes;
  return all->table;
}

std::set<std::string_view> pass_names() {
  const auto& [prepare, explain, clean_up, setup, stage, use_data, specialize, finish, arrange, share] =
      pass_table();
  std::set<std::string_view> names;
  for (Steps pending = {&prepare, &explain, &clean_up, &setup, &stage, &use_data, &specialize, &finish,
                        &arrange, &share};
       !pending.empty();) {
    const Pass& next = *pending.back();
    pending.pop_back();
    if (names.insert(next.name).second) pending.insert(pending.end(), next.steps.begin(), next.steps.end());
  }
  return names;
}

}  // namespace jrjc::pipeline
