// A new option is a member of SampleOptions and an entry in `table`.

#include "runtime/chains/options.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

#include "jrjc/error.h"
#include "runtime/chains/checkpoint.h"
#include "support/host_boundary.h"

namespace jrjc {
namespace {

using Kind = OptionInfo::Kind;
using Group = OptionInfo::Group;

template <class Number>
bool parse(std::string_view text, Number& number) {
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && stop == text.data() + text.size();
}

// Each `read` returns null, or what the text should have been.

const char* read(std::string_view text, double& number) { return parse(text, number) ? nullptr : "a number"; }

template <std::integral Whole>
const char* read(std::string_view text, Whole& number) {
  if (parse(text, number)) return nullptr;
  // R writes 100000 as 1e+05.
  const double most = std::min(1e15, static_cast<double>(std::numeric_limits<Whole>::max()));
  double real = 0;
  if (!parse(text, real) || real < 0 || real > most || real != std::floor(real)) return "a whole number";
  number = static_cast<Whole>(real);
  return nullptr;
}

/// A seed. JDistlib's are signed, so a negative one stands for its 64 bits.
const char* read(std::string_view text, std::uint64_t& seed) {
  if (parse(text, seed)) return nullptr;
  std::int64_t signed_seed = 0;
  const char* expected = read(text, signed_seed);
  seed = static_cast<std::uint64_t>(signed_seed);
  return expected;
}

const char* read(std::string_view text, bool& flag) {
  flag = text == "true";
  return flag || text == "false" ? nullptr : "true or false";
}

const char* read(std::string_view text, DrawFormat& format) {
  format = text == "stan" ? DrawFormat::Stan : text == "wide" ? DrawFormat::Wide : DrawFormat::Tidy;
  return format != DrawFormat::Tidy || text == "tidy" ? nullptr : "tidy, stan or wide";
}

const char* read(std::string_view text, Data& init) {
  init.add_argument(Data::Flag::Init, std::string(text));
  return nullptr;
}

template <std::constructible_from<std::string_view> Text>
const char* read(std::string_view text, Text& copy) {
  copy = text;
  return nullptr;
}

template <class Value>
const char* read(std::string_view text, std::vector<Value>& values) {
  return read(text, values.emplace_back());
}

template <class Value>
const char* read(std::string_view text, std::optional<Value>& value) {
  return read(text, value.emplace());
}

struct Range {
  double least, most;
  bool excludes_ends = false;
};

struct Entry {
  OptionInfo info;
  const char* (*set)(SampleOptions& options, std::string_view text);
  /// Those of the kernels are checked with their KernelSettings.
  std::optional<Range> range;
  std::optional<double> (*number)(const SampleOptions& options) = nullptr;
};

template <auto Member>
constexpr Entry entry(const OptionInfo& info) {
  return {info, [](SampleOptions& options, std::string_view text) {
            auto value = options.*Member;
            const char* expected = read(text, value);
            if (expected == nullptr) options.*Member = std::move(value);
            return expected;
          }};
}

template <auto Member>
constexpr Entry entry(const OptionInfo& info, Range range) {
  return {info, entry<Member>(info).set, range,
          [](const SampleOptions& options) { return std::optional<double>(options.*Member); }};
}

using enum Kind;
using S = SampleOptions;

constexpr Entry table[] = {
    entry<&S::chains>({"chains", Group::Run, Value, "N", "Chains (4)"}, {1, most_chains}),
    entry<&S::threads>({"threads", Group::Run, Value, "N", "Threads (the cores); draws never depend on it"},
                       {1, most_chains}),
    entry<&S::warmup>({"warmup", Group::Run, Value, "N", "Iterations of adaptation (1000)"},
                      {0, most_iterations}),
    entry<&S::samples>({"samples", Group::Run, Value, "N", "Kept draws for each chain (1000)"},
                       {1, most_iterations}),
    entry<&S::thin>({"thin", Group::Run, Value, "N", "Iterations for each kept draw (1)"}, {1, 1'000'000}),
    entry<&S::target_mcse>(
        {"target-mcse", Group::Run, Value, "X", "The MCSE to which log evidences are refined (0.05)"},
        {1e-4, 1}),
    entry<&S::seed>({"seed", Group::Run, Value, "N", "Seed (12345)"}),
    entry<&S::first_chain>(
        {"first-chain", Group::Run, Value, "N", "The number of the first chain (1), to split a run"},
        {1, highest_chain_number}),
    entry<&S::init>({"init", Group::Run, Repeatable, "FILE|NAME=VALUE", "Constrained starting values"}),

    entry<&S::cache>({"cache", Group::Compilation, OnByDefault, "", "Compile afresh"}),
    entry<&S::collapse>({"collapse", Group::Compilation, OnByDefault, "",
                         "Keep every row of a likelihood, not its sufficient statistics"}),
    entry<&S::optimize>({"optimize", Group::Compilation, OnByDefault, "",
                         "Run the program as written, without rewriting it"}),

    entry<&S::likelihood>(
        {"likelihood", Group::Target, OnByDefault, "",
         "Sample the priors alone; validate confirms that the jumps recover the model prior"}),
    entry<&S::as_written>({"as-written", Group::Target, OffByDefault, "",
                           "Take each density as it stands: divide nothing out, and refuse nothing"}),
    entry<&S::observed>({"observed", Group::Target, Repeatable, "NAME",
                         "A data variable that is an observation, where the programs do not show it"}),

    entry<&S::sampler>(
        {"sampler", Group::Kernel, Value, "NAME", "auto (the default), nuts, rw, window or gibbs"}),
    entry<&S::target_accept>(
        {"target-accept", Group::Kernel, Value, "X", "nuts: the acceptance to adapt to (0.8)"}),
    entry<&S::max_depth>({"max-depth", Group::Kernel, Value, "N", "nuts: the deepest tree (10)"}),
    entry<&S::step_size>({"step-size", Group::Kernel, Value, "X", "nuts: the first step size (1)"}),
    entry<&S::metric>(
        {"metric", Group::Kernel, Value, "NAME", "nuts: auto (the default), unit, diag, low-rank or dense"}),
    entry<&S::within_scale>(
        {"within-scale", Group::Kernel, Value, "X", "rw: the first scale (0.2); selects rw"}),
    entry<&S::within_target_accept>({"within-target-accept", Group::Kernel, Value, "X",
                                     "rw: the acceptance to adapt to (0.3); selects rw"}),
    entry<&S::width>({"width", Group::Kernel, Value, "X", "window: its reach to each side (learned)"}),

    entry<&S::target_jump_accept>(
        {"target-jump-accept", Group::Jumps, Value, "X",
         "Declared moves accepted less often than this are tried less often (0.25)"},
        {0, 1, true}),
    entry<&S::adapt_move_weights>(
        {"adapt-move-weights", Group::Jumps, Value, "true|false", "Whether that is done (true)"}),

    entry<&S::output>(
        {"output", Group::Output, Path, "FILE", "Where the draws go; without it they are not saved"}),
    entry<&S::format>({"format", Group::Output, Value, "tidy|stan|wide",
                       "By default tidy for a model space, and stan for one model"}),
    entry<&S::report>({"report", Group::Output, Path, "FILE.html", "Also write a page of plots"}),
    entry<&S::checkpoint>(
        {"checkpoint", Group::Output, Path, "PREFIX", "Keep the chains in PREFIX.chain-N.rjckpt"}),
    entry<&S::checkpoint_seconds>(
        {"checkpoint-every", Group::Output, Value, "SECONDS", "The time between checkpoints (10)"},
        {0, std::numeric_limits<double>::infinity()}),
    entry<&S::resume>(
        {"resume", Group::Output, Path, "PREFIX", "Continue saved chains, and write only new draws"}),
    entry<&S::force>(
        {"force", Group::Output, OffByDefault, "",
         "Also replace a file that jrjc did not write, another run's checkpoint, or an unfinished run"}),

    entry<&S::loo>({"loo", Group::Analysis, OffByDefault, "",
                    "Also cross-validate each model, leaving out one observation at a time"}),
    entry<&S::reference>(
        {"reference", Group::Analysis, Value, "NAME", "The model against which Bayes factors are given"}),
    entry<&S::vary>({"vary", Group::Evidence, Value, "NAME=A,B,C",
                     "Repeat it for each value of a data variable, such as a prior's scale"}),
    entry<&S::command>({"command", Group::Host, Value, "TEXT", "How to repeat the analysis, for the report"}),

    // JDistlib's, which refuses to use a GPU for a script too.
    {{"compute", Group::Compatibility, Value, "auto|cpu"},
     [](S&, std::string_view text) { return text == "auto" || text == "cpu" ? nullptr : "auto or cpu"; }},
    {{"nuts-offload", Group::Compatibility, Value, "auto|off"},
     [](S&, std::string_view text) { return text == "auto" || text == "off" ? nullptr : "auto or off"; }},
};

constexpr auto infos = [] {
  std::array<OptionInfo, std::size(table)> all;
  std::ranges::transform(table, all.begin(), &Entry::info);
  return all;
}();

}  // namespace

std::span<const OptionInfo> list_options() { return infos; }

void set_option(SampleOptions& options, std::string_view name, std::string_view text) {
  const ArithmeticScope scope;
  const Entry* found = std::ranges::find(table, name, [](const Entry& known) { return known.info.name; });
  if (found == std::end(table)) {
    std::array<std::string_view, infos.size()> names;
    std::ranges::transform(infos, names.begin(), &OptionInfo::name);
    throw InputError(
        fmt::format("there is no option '{}'; the options are: {}", name, fmt::join(names, ", ")));
  }
  if (const char* expected = found->set(options, text))
    throw InputError(fmt::format("--{} takes {}, not '{}'", name, expected, text));
}

void check_ranges(const SampleOptions& options) {
  for (const Entry& known : table) {
    const std::optional<double> value = known.range ? known.number(options) : std::nullopt;
    if (!value) continue;
    const auto [least, most, excludes_ends] = *known.range;
    if (excludes_ends ? *value > least && *value < most : *value >= least && *value <= most) continue;
    throw InputError(fmt::format("--{} is {}, but must be {}", known.info.name, *value,
                                 excludes_ends      ? fmt::format("between {} and {}", least, most)
                                 : std::isinf(most) ? fmt::format("at least {}", least)
                                                    : fmt::format("from {} to {}", least, most)));
  }
}

CompileOptions compile_options(const SampleOptions& options, const Callbacks& callbacks) {
  return {.seed = options.seed.value_or(default_seed),
          .optimize = options.optimize,
          .collapse = options.collapse,
          .cache = options.cache,
          .on_print = callbacks.on_print,
          .cancel = callbacks.cancel,
          .observed = options.observed,
          .threads = static_cast<std::size_t>(std::max(options.threads.value_or(1), 1))};
}

}  // namespace jrjc
