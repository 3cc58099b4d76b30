#include "runtime/draws/write_draws.h"

#include <fmt/compile.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <array>
#include <cmath>

#include "support/names.h"

namespace jrjc {
namespace {

/// With the fewest digits that read back to the same value.
template <class Number>
void append_number(Number value, std::string& text) {
  std::array<char, 32> digits{};
  const char* end = fmt::format_to(digits.data(), FMT_COMPILE("{}"), value);
  text.append(digits.data(), static_cast<std::size_t>(end - digits.data()));
}

/// What is not finite is spelled so that both R and Python read it.
void append_value(double value, std::string& text) {
  if (value > 0 && value < 1e15 && value == static_cast<double>(static_cast<std::int64_t>(value))) {
    // The same text, much sooner.
    append_number(static_cast<std::int64_t>(value), text);
  } else if (std::isfinite(value)) {
    append_number(value, text);
  } else if (std::isnan(value)) {
    text += "NaN";
  } else {
    text += value > 0 ? "inf" : "-inf";
  }
}

/// Stan's readers take the first word after `model =`, and split comments at commas and equals signs.
std::string stan_model_name(std::string name) {
  for (char& character : name) {
    if (std::isalnum(static_cast<unsigned char>(character)) == 0) character = '_';
  }
  return name + "_model";
}

}  // namespace

std::string tidy_preamble(const RunRecord& record, const RunSummary& summary) {
  return fmt::format("# jrjc {} tidy draws\n{}{}\n# diagnostics={}\n{}\n", JRJC_VERSION, run_comment,
                     to_json(record), to_json(summary), tidy_header);
}

void append_tidy_rows(const Draw& draw, std::string& text) {
  const std::size_t start = text.size();
  for (const std::int64_t number : {std::int64_t{draw.chain}, draw.number, draw.layout->model_id}) {
    append_number(number, text);
    text += ',';
  }
  append_name_cell(draw.layout->model_name, text);
  text += ',';
  const std::size_t prefix_size = text.size() - start;
  std::string suffix = ",";
  append_value(draw.log_joint, suffix);
  suffix += '\n';

  if (draw.values.empty()) text += "model,," + suffix;
  for (std::size_t i = 0; i < draw.values.size(); ++i) {
    const Column& column = draw.layout->columns[i];
    if (i > 0) text.append(text, start, prefix_size);
    text += to_string(column.kind);
    text += ',';
    append_name_cell(column.name, text);
    text += ',';
    append_value(draw.values[i], text);
    text += suffix;
  }
}

std::filesystem::path stan_file_name(const std::filesystem::path& path, int number, bool several_chains) {
  if (!several_chains) return path;
  return path.parent_path() / fmt::format("{}_{}{}", path.stem().string(), number,
                                          path.has_extension() ? path.extension().string() : ".csv");
}

std::string stan_header(const DrawLayout& layout) {
  std::string header = "lp__,accept_stat__,stepsize__,treedepth__,n_leapfrog__,divergent__,energy__";
  for (const Column& column : layout.columns) {
    header += ',';
    append_name_cell(to_stan_name(column.name), header);
  }
  return header;
}

std::string stan_preamble(const RunRecord& record, const KernelSettings& kernel, const DrawLayout& layout) {
  const ChainRecord& chain = record.chains.front();
  // Stan's readers know only its own algorithms, so every kernel is laid out as NUTS with a diagonal metric.
  std::string text = fmt::format(
      R"(# stan_version_major = 2
# stan_version_minor = 39
# stan_version_patch = 0
# model = {}
# method = sample
#   sample
#     num_samples = {}
#     num_warmup = {}
#     save_warmup = 0
#     thin = {}
#     adapt
#       engaged = 1
#       delta = {}
#     algorithm = hmc
#       hmc
#         engine = nuts
#           nuts
#             max_depth = {}
#         metric = diag_e
#         stepsize = {}
#     num_chains = 1
# id = {}
# random
#   seed = {}
# jrjc_version = {}
# jrjc_sampler = {}
# evaluations: warmup={} sampling={}
{}{}
{}
# Adaptation terminated
# Step size = {}
# Diagonal elements of inverse mass matrix:
)",
      stan_model_name(layout.model_name), chain.draws * record.thin, record.warmup, record.thin,
      kernel.target_accept, kernel.max_depth, kernel.step_size, chain.number, record.seed, JRJC_VERSION,
      to_string(chain.tuning.kind), chain.warm_up_evaluations, chain.health.evaluations, run_comment,
      to_json(record), stan_header(layout), chain.tuning.step_size);
  return text + fmt::format("# {}\n", fmt::join(chain.tuning.variances, ", "));
}

std::string stan_postamble(const ChainRecord& chain) {
  return fmt::format(
      "# \n#  Elapsed Time: {:.3f} seconds (Warm-up)\n#                {:.3f} seconds (Sampling)\n"
      "#                {:.3f} seconds (Total)\n# \n",
      chain.warm_up_seconds, chain.sampling_seconds, chain.warm_up_seconds + chain.sampling_seconds);
}

void append_stan_row(const Draw& draw, const StepInfo& step, std::string& text) {
  append_value(draw.log_joint, text);
  const auto append_cell = [&](double value) {
    text += ',';
    append_value(value, text);
  };
  for (const double value :
       {step.acceptance, step.step_size, static_cast<double>(step.tree_depth),
        static_cast<double>(step.leapfrog_steps), step.divergent ? 1.0 : 0.0, step.energy}) {
    append_cell(value);
  }
  for (const double value : draw.values) append_cell(value);
  text += '\n';
}

}  // namespace jrjc
