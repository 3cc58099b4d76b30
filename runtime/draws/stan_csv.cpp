#include "runtime/draws/stan_csv.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <charconv>
#include <numeric>

#include "runtime/draws/csv_lines.h"
#include "support/names.h"

namespace jrjc {
namespace {

constexpr std::string_view sampler_header =
    "lp__,accept_stat__,stepsize__,treedepth__,n_leapfrog__,divergent__,energy__";
constexpr std::size_t sampler_columns = std::ranges::count(sampler_header, ',') + 1;

struct TupleColumn {
  std::string stan_name;
  /// Ascends with Stan's order within the variable: for each tuple on the way, its indices, the last first,
  /// and then the slot.
  std::vector<std::size_t> place;
};

bool is_complex_part(std::string_view suffix) { return suffix == ".real" || suffix == ".imag"; }

/// `name` is like `t.2.1[3,4]` or `z.real[3]`.
TupleColumn tuple_column(std::string_view name, const TupleRanks& ranks) {
  const auto number_after = [&](std::size_t mark) {
    std::size_t number = 0;
    std::from_chars(name.data() + mark + 1, name.data() + name.size(), number);
    return number;
  };
  const std::string_view path = name.substr(0, name.find('['));
  std::vector<std::size_t> indices;
  for (std::size_t mark = name.find('['); mark != name.npos; mark = name.find(',', mark + 1))
    indices.push_back(number_after(mark));

  TupleColumn column{std::string(path.substr(0, path.find('.')))};
  std::span<const std::size_t> rest = indices;
  const auto take_indices = [&](std::size_t count) {
    const auto taken = rest.first(count);
    for (const std::size_t index : taken) column.stan_name += fmt::format(".{}", index);
    column.place.insert(column.place.end(), taken.rbegin(), taken.rend());
    rest = rest.subspan(count);
  };
  for (std::size_t dot = path.find('.'); dot != path.npos; dot = path.find('.', dot + 1)) {
    take_indices(ranks.at(std::string(path.substr(0, dot))));
    if (const std::string_view part = path.substr(dot); is_complex_part(part)) {
      column.stan_name += part;
      column.place.push_back(part == ".real" ? 1 : 2);
      continue;
    }
    column.stan_name += fmt::format(":{}", column.place.emplace_back(number_after(dot)));
  }
  take_indices(rest.size());
  return column;
}

/// Stan's readers take the first word after `model =`, and split comments at commas and equals signs.
std::string stan_model_name(std::string name) {
  for (char& character : name) {
    if (std::isalnum(static_cast<unsigned char>(character)) == 0) character = '_';
  }
  return name + "_model";
}

}  // namespace

std::filesystem::path stan_file_name(const std::filesystem::path& path, int number, bool several_chains) {
  if (!several_chains) return path;
  return path.parent_path() / fmt::format("{}_{}{}", path.stem().string(), number,
                                          path.has_extension() ? path.extension().string() : ".csv");
}

StanColumns::StanColumns(const DrawLayout& layout, const TupleRanks& ranks) : header_(sampler_header) {
  struct Placed {
    std::size_t first_of_variable, cell;
    TupleColumn column;
  };
  std::vector<Placed> placed;
  std::string_view last_variable;
  for (const Column& column : layout.columns) {
    const std::string_view variable = std::string_view(column.name).substr(0, column.name.find('.'));
    const bool is_tuple = ranks.contains(variable);
    placed.push_back({is_tuple && variable == last_variable ? placed.back().first_of_variable : placed.size(),
                      sampler_columns + placed.size(),
                      is_tuple ? tuple_column(column.name, ranks) : TupleColumn{to_stan_name(column.name)}});
    last_variable = variable;
  }
  std::ranges::sort(placed, {},
                    [](const Placed& one) { return std::tie(one.first_of_variable, one.column.place); });
  order_.resize(sampler_columns);
  std::iota(order_.begin(), order_.end(), 0);
  for (const Placed& one : placed) {
    order_.push_back(one.cell);
    header_ += ',';
    append_name_cell(one.column.stan_name, header_);
  }
  if (std::ranges::is_sorted(order_)) order_.clear();
}

void StanColumns::append_row(std::string_view line, std::string& text) const {
  if (order_.empty()) {
    text.append(line) += '\n';
    return;
  }
  CellSplitter splitter;
  const std::span<const std::string_view> cells = splitter.split(line);
  for (const std::size_t cell : order_) text.append(cells[cell]) += ',';
  text.back() = '\n';
}

std::string name_in_draw(std::string_view stan_name) {
  std::string_view part = stan_name.substr(std::min(stan_name.rfind('.'), stan_name.size()));
  if (!is_complex_part(part)) part = {};
  stan_name.remove_suffix(part.size());
  std::string path;
  std::string indices;
  bool in_index = false;
  for (const char character : stan_name) {
    if (character == '.' || character == ':') in_index = character == '.';
    (in_index ? indices : path) += character == '.' ? ',' : character == ':' ? '.' : character;
  }
  path += part;
  return indices.empty() ? path : fmt::format("{}[{}]", path, indices.substr(1));
}

std::string stan_preamble(const RunRecord& record, const KernelSettings& kernel, const StanColumns& columns) {
  const ChainRecord& chain = record.chains.front();
  // Stan's readers know only its own algorithms, so every kernel is laid out as NUTS with a diagonal metric.
  // cmdstanpy refuses a warm-up of 0, and ArviZ a metric with no elements.
  const std::vector<double>& variances = chain.tuning.variances;
  return fmt::format(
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
#         metric = {}
#         stepsize = {}
#     num_chains = 1
# id = {}
# random
#   seed = {}
# jrjc_version = {}
# jrjc_sampler = {}
# jrjc_likelihood = {}
# evaluations: warmup={} sampling={}
{}{}
{}
# Adaptation terminated
# Step size = {}
# {}
)",
      stan_model_name(record.space.models.front().name), chain.draws * record.thin,
      std::max<std::int64_t>(record.warmup, 1), record.thin, kernel.target_accept, kernel.max_depth,
      variances.empty() ? "unit_e" : "diag_e", kernel.step_size, chain.number, record.seed, JRJC_VERSION,
      to_string(chain.tuning.kind), record.space.likelihood, chain.warm_up_evaluations,
      chain.health.evaluations, run_comment, to_json(record), columns.header(), chain.tuning.step_size,
      variances.empty()
          ? "No free parameters for unit metric"
          : fmt::format("Diagonal elements of inverse mass matrix:\n# {}", fmt::join(variances, ", ")));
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
