#include "runtime/draws/read_draws.h"

#include <fmt/format.h>
#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "jrjc/error.h"
#include "runtime/draws/csv_lines.h"
#include "runtime/draws/read_rows.h"
#include "runtime/draws/stan_csv.h"
#include "runtime/draws/tidy_csv.h"
#include "runtime/draws/wide_csv.h"
#include "support/names.h"

namespace jrjc {
namespace {

constexpr std::uint64_t whole_file = std::numeric_limits<std::uint64_t>::max();
constexpr std::int64_t most_chains = 100'000;

/// A file as far as its header.
struct Source {
  std::filesystem::path path;
  RunRecord record;
  /// The `key = value` comments of Stan's format.
  std::map<std::string, std::string, std::less<>> settings;
  std::vector<std::string> header;
  std::int64_t header_line = 0;
  /// The comment of the wide format.
  std::string kinds;

  [[nodiscard]] bool is_ours() const { return !record.id.empty(); }
  [[nodiscard]] bool is_stan() const { return header[0] == "lp__"; }
  [[nodiscard]] DrawFormat format() const {
    if (is_stan()) return DrawFormat::Stan;
    return header[wide_leading_cells - 1] == "kind" ? DrawFormat::Tidy : DrawFormat::Wide;
  }

  [[nodiscard]] std::int64_t setting(std::string_view key, std::int64_t otherwise) const {
    const auto found = settings.find(key);
    if (found == settings.end()) return otherwise;
    if (found->second == "true" || found->second == "false") return found->second == "true" ? 1 : 0;
    return std::clamp<std::int64_t>(integer_in_cell(found->second), 0, std::int64_t{1} << 48);
  }
};

/// Puts the file and the line before what `consume` throws.
bool for_each_located_line(const std::filesystem::path& path,
                           const std::function<bool(std::string_view, std::int64_t)>& consume) {
  return for_each_line(File::open(path), whole_file, [&](std::string_view line, std::int64_t number) {
    try {
      return line.empty() || consume(line, number);
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}:{}:1: {}", path.string(), number, error.what()));
    }
  });
}

bool is_header(std::string_view line) {
  return line == tidy_header || line.starts_with(wide_header) || line.starts_with("lp__");
}

void read_setting(std::string_view comment, Source& source) {
  const std::size_t equals = comment.find(" = ");
  if (equals == std::string_view::npos) return;
  const std::string_view key = comment.substr(0, equals);
  const std::string_view value = comment.substr(equals + 3);
  source.settings.emplace(key.substr(key.find_last_of(" #") + 1), value.substr(0, value.find(' ')));
}

/// Calls `consume` with the cells of each row after the header.
void for_each_row(const Source& source,
                  const std::function<void(std::span<const std::string_view>)>& consume) {
  CellSplitter splitter;
  const bool ended = for_each_located_line(source.path, [&](std::string_view line, std::int64_t number) {
    if (number > source.header_line && !line.starts_with('#')) consume(splitter.split(line));
    return true;
  });
  if (!ended && source.is_ours())
    throw InputError(source.path.string() + ": the file has been cut within its last line");
}

/// Gives a tidy file that another program wrote the record that jrjc would have.
void infer_record(Source& source) {
  std::map<std::int64_t, ChainRecord> chains;
  for_each_row(source, [&](std::span<const std::string_view> cells) {
    if (cells.size() < 2) throw InputError("this row has too few cells");
    const std::int64_t number = integer_in_cell(cells[0]);
    const std::int64_t draw = integer_in_cell(cells[1]);
    if (number < 0 || number > most_chains || draw < 0 || draw > std::int64_t{1} << 48) {
      throw InputError("the chain or the draw is out of range");
    }
    ChainRecord& chain =
        chains.try_emplace(number, ChainRecord{static_cast<int>(number), draw}).first->second;
    chain.draws = draw - chain.first_draw + 1;
  });
  source.record.space.kind = SpaceKind::Listed;
  for (const auto& entry : chains) source.record.chains.push_back(entry.second);
}

Source read_preamble(const std::filesystem::path& path) {
  if (is_stream(path)) throw InputError(path.string() + ": draws are read twice, so give a file, not a pipe");
  if (std::error_code ignored; !std::filesystem::exists(path, ignored) &&
                               std::filesystem::exists(stan_file_name(path, 1, true), ignored)) {
    throw InputError(fmt::format("{0}: there is no such file, but one for each chain; give {1}_*{2}",
                                 path.string(), (path.parent_path() / path.stem()).string(),
                                 path.extension().string()));
  }
  Source source{path};
  std::string record;
  for_each_located_line(path, [&](std::string_view line, std::int64_t number) {
    if (line.starts_with(run_comment)) {
      record = line.substr(run_comment.size());
    } else if (line.starts_with(kinds_comment)) {
      source.kinds = line.substr(kinds_comment.size());
    } else if (line.starts_with('#')) {
      read_setting(line, source);
    } else if (is_header(line)) {
      CellSplitter splitter;
      const auto cells = splitter.split(line);
      source.header.assign(cells.begin(), cells.end());
      source.header_line = number;
    }
    return line.starts_with('#');
  });
  if (const auto method = source.settings.find("method");
      method != source.settings.end() && method->second != "sample") {
    throw InputError(
        fmt::format("{}: this is the output of Stan's method '{}', not draws from a Markov chain",
                    path.string(), printable(method->second)));
  }
  if (source.header.empty() || (source.header[0] != "chain" && !source.is_stan())) {
    throw InputError(fmt::format("{}: not a file of draws: its header is neither '{}' nor Stan's 'lp__,...'",
                                 path.string(), tidy_header));
  }
  if (!record.empty()) source.record = parse_run_record(record, path.string());
  if (source.is_ours() && source.is_stan() && source.record.chains.size() != 1) {
    throw InputError(path.string() + ": the '# run=' comment is damaged");
  }
  return source;
}

/// A run's id covers its exact divisors. Measured ones may differ by their errors between processors.
bool have_same_divisors(const SpaceRecord& first, const SpaceRecord& second) {
  const auto agree = [](std::span<const Divisor> ours, std::span<const Divisor> theirs) {
    const Estimate a = log_product(ours);
    const Estimate b = log_product(theirs);
    return std::abs(a.value - b.value) <= 6 * std::hypot(a.mcse, b.mcse) + 1e-6 * (1 + std::abs(a.value));
  };
  return agree(first.divisors, second.divisors) &&
         std::ranges::equal(first.models, second.models, agree, &ModelRecord::divisors,
                            &ModelRecord::divisors);
}

void require_one_run(const Source& first, const Source& other) {
  const auto model_of = [](const Source& source) {
    const auto found = source.settings.find("model");
    return found == source.settings.end() ? std::string() : found->second;
  };
  const bool alike = first.header == other.header && model_of(first) == model_of(other);
  if (first.is_ours() && other.is_ours() && first.record.seed != other.record.seed) {
    throw InputError(fmt::format(
        "{}: not from the same run as {}: its seed is {}, not {}. The parts of one run share a --seed and "
        "differ in --first-chain",
        other.path.string(), first.path.string(), other.record.seed, first.record.seed));
  }
  if (first.record.id != other.record.id || (!first.is_ours() && !alike)) {
    throw InputError(fmt::format("{}: not from the same run as {}: the models, data or settings differ",
                                 other.path.string(), first.path.string()));
  }
  if (!have_same_divisors(first.record.space, other.record.space)) {
    throw InputError(
        fmt::format("{}: not from the same run as {}: other constants were divided out of the densities",
                    other.path.string(), first.path.string()));
  }
}

/// Joins each chain's segments into one record. `sources` are in the order of their draws.
std::vector<ChainRecord> join_chains(std::span<const Source> sources) {
  std::map<int, ChainRecord> chains;
  for (const Source& source : sources) {
    for (const ChainRecord& segment : source.record.chains) {
      const auto [entry, is_new] = chains.try_emplace(segment.number, segment);
      if (is_new) continue;
      ChainRecord& chain = entry->second;
      const std::int64_t next = chain.first_draw + chain.draws;
      if (segment.first_draw != next) {
        throw InputError(fmt::format(
            "{}: chain {} starts at draw {} here, but the other files end it at draw {}: {}",
            source.path.string(), chain.number, segment.first_draw, next - 1,
            segment.first_draw < next ? "the same draws are given twice" : "a segment is missing"));
      }
      const std::int64_t first_draw = chain.first_draw;
      chain = segment;
      chain.first_draw = first_draw;
      chain.draws += next - first_draw;
    }
  }
  std::vector<ChainRecord> joined;
  joined.reserve(chains.size());
  for (auto& entry : chains) joined.push_back(std::move(entry.second));
  return joined;
}

std::size_t position_of_chain(const SavedRun& run, std::int64_t number) {
  const auto found = std::ranges::lower_bound(run.record.chains, number, {}, &ChainRecord::number);
  if (found == run.record.chains.end() || found->number != number) {
    throw InputError(fmt::format("the file's comments do not know of chain {}", number));
  }
  return static_cast<std::size_t>(found - run.record.chains.begin());
}

void read_tidy(const Source& source, ModelNameReader& names, SavedRun& run) {
  TidyRows rows(names, [&](std::int64_t number, std::int64_t draw) -> ChainTally& {
    const std::size_t chain = position_of_chain(run, number);
    const std::int64_t expected = run.record.chains[chain].first_draw + run.tallies[chain].draws();
    if (draw != expected) {
      throw InputError(fmt::format("chain {} has draw {} where draw {} should be", number, draw, expected));
    }
    return run.tallies[chain];
  });
  WideRows wide(source.header, source.kinds, rows);
  const bool is_wide = source.format() == DrawFormat::Wide;
  for_each_row(source,
               [&](std::span<const std::string_view> cells) { is_wide ? wide.add(cells) : rows.add(cells); });
  rows.finish();
}

void read_stan(const Source& source, SavedRun& run) {
  const std::size_t position = position_of_chain(run, source.record.chains[0].number);
  ChainRecord& chain = run.record.chains[position];
  StanRows rows(std::vector<std::string_view>(source.header.begin(), source.header.end()), run.record.space,
                run.tallies[position]);
  const std::int64_t thin = std::max<std::int64_t>(source.setting("thin", 1), 1);
  const std::int64_t max_depth = source.setting("max_depth", 10);
  std::int64_t warm_up_rows =
      source.setting("save_warmup", 0) != 0 ? (source.setting("num_warmup", 0) + thin - 1) / thin : 0;
  for_each_row(source, [&](std::span<const std::string_view> cells) {
    if (warm_up_rows-- > 0) return;
    StepInfo step = rows.add(cells);
    if (source.is_ours()) return;
    step.reached_max_depth = step.tree_depth >= max_depth;
    chain.health.add(step);
    ++chain.draws;
  });
}

void require_whole(const Source& source, const SavedRun& run) {
  for (const ChainRecord& segment : source.record.chains) {
    const std::size_t chain = position_of_chain(run, segment.number);
    const std::int64_t found =
        run.record.chains[chain].first_draw + run.tallies[chain].draws() - segment.first_draw;
    if (found != segment.draws) {
      throw InputError(fmt::format("{}: chain {} has {} draws, not {}: the file has been cut or edited",
                                   source.path.string(), segment.number, found, segment.draws));
    }
  }
}

/// Orders files so that each chain's segments come in turn. Files may hold different sets of chains.
std::vector<Source> in_order(std::vector<Source> sources) {
  const auto precedes = [](const Source& first, const Source& second) {
    return std::ranges::any_of(first.record.chains, [&](const ChainRecord& earlier) {
      const auto later = std::ranges::find(second.record.chains, earlier.number, &ChainRecord::number);
      return later != second.record.chains.end() &&
             std::pair(earlier.first_draw, earlier.draws) < std::pair(later->first_draw, later->draws);
    });
  };
  for (auto next = sources.begin(); next != sources.end(); ++next) {
    const auto ready = std::find_if(next, sources.end(), [&](const Source& source) {
      return std::none_of(next, sources.end(), [&](const Source& other) { return precedes(other, source); });
    });
    if (ready != sources.end()) std::iter_swap(next, ready);
  }
  return sources;
}

}  // namespace

SavedRun read_draws(std::span<const std::filesystem::path> paths) {
  if (paths.empty()) throw InputError("no file of draws was given");
  std::vector<Source> sources;
  for (const std::filesystem::path& path : paths) {
    Source& source = sources.emplace_back(read_preamble(path));
    require_one_run(sources.front(), source);
    if (source.is_ours()) continue;
    if (source.is_stan()) {
      // Nothing inside such a file says that it is the same chain again.
      for (const Source& earlier : std::span(sources).first(sources.size() - 1)) {
        if (std::filesystem::equivalent(earlier.path, path)) {
          throw InputError(path.string() + ": the same draws are given twice");
        }
      }
      source.record.chains.push_back({.number = static_cast<int>(sources.size())});
    } else {
      infer_record(source);
    }
  }
  sources = in_order(std::move(sources));

  SavedRun run{sources.front().record};
  run.record.chains = join_chains(sources);
  for (std::size_t i = 0; i < run.record.chains.size(); ++i) {
    run.tallies.emplace_back(run.record.chains.size());
  }
  ModelNameReader names(run.record.space);
  for (const Source& source : sources) {
    if (source.is_stan()) {
      read_stan(source, run);
    } else {
      read_tidy(source, names, run);
    }
    if (source.is_ours()) require_whole(source, run);
  }
  if (with_draws(run.tallies).empty()) throw InputError(paths.front().string() + ": there are no draws");
  std::int64_t draws = 0;
  for (const ChainTally& tally : run.tallies) draws += tally.draws();
  if (!run.record.loo.empty() && draws != run.record.loo_draws) {
    run.record.loo_warnings.push_back(
        {fmt::format("The cross-validation was made with a run of {} draws.", run.record.loo_draws)});
  }
  return run;
}

std::optional<DrawsFile> peek_draws(const std::filesystem::path& path) {
  try {
    Source source = read_preamble(path);
    if (source.is_ours()) return DrawsFile{source.format(), std::move(source.record)};
  } catch (const InputError&) {
    return std::nullopt;
  }
  return std::nullopt;
}

std::vector<const ChainTally*> with_draws(std::span<const ChainTally> tallies) {
  std::vector<const ChainTally*> result;
  for (const ChainTally& tally : tallies) {
    if (tally.draws() > 0) result.push_back(&tally);
  }
  return result;
}

}  // namespace jrjc
