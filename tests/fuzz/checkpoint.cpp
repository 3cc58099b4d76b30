// The input damages a fresh checkpoint, whose checksum is then made right, so that inputs keep their use when
// the samplers change. What loads is run for a few steps.
//
// The first byte picks a sampler and a moment of its run. Each four after it are an edit: two for the place,
// one for the kind and one for the value.

#include "runtime/chains/checkpoint.h"

#include <array>
#include <bit>
#include <cstring>
#include <limits>

#include "jrjc/error.h"
#include "runtime/api/load_space.h"
#include "tests/fuzz/programs.h"
#include "tests/fuzz/target.h"

namespace jrjc::fuzz {
namespace {

struct Moment {
  std::shared_ptr<const Space> space;
  /// Without the checksum.
  std::string bytes;
};

constexpr std::array manifests{
    R"({"schema": "jrjc.rj/1", "models": {"a": {"script": "a.stan"}, "b": {"script": "b.stan"}}})",
    R"({"schema": "jrjc.rj/1", "models": {"a": {"script": "a.stan"}, "b": {"script": "b.stan"}}, "transitions":
        [{"type": "add_drop", "from": "a", "to": "b", "copy": {"a": "a"}, "add": {"b": {"proposal": "auto"}}}]})",
    R"({"schema": "jrjc.rj/1", "family": {"type": "subset", "script": "subset.stan", "candidates": 3, "size": "K",
        "indices": "active", "per_candidate": ["b"], "prior": {"type": "bernoulli", "probability": 0.5}}})",
    R"({"schema": "jrjc.rj/1", "family": {"type": "count", "script": "count.stan", "size": "K", "min": 1, "max": 3,
        "prior": {"type": "uniform"}}})",
};

void advance(Sampler& sampler, Random& random) {
  if (sampler.warm_up_progress() < 1) {
    sampler.warm_up(random);
  } else {
    sampler.iterate(random);
  }
}

std::vector<Moment> make_moments() {
  Data data = write_programs();
  std::vector<Moment> moments;
  const auto add = [&](const Target& target, KernelKind kernel) {
    SpaceOptions options;
    options.kernel.kind = kernel;
    options.warmup = 24;
    const auto space = std::make_shared<const Space>(load_space(target.spec(), data.values(), options));
    const std::unique_ptr<Sampler> sampler = space->make_sampler(1);
    Random random(1, 1);
    for (const double progress : {0.3, 0.9, 1.0}) {
      while (sampler->warm_up_progress() < progress) sampler->warm_up(random);
      advance(*sampler, random);
      Archive saved;
      sampler->transfer(saved);
      std::string bytes = encode_checkpoint(
          {{.fingerprints = {{"a", "b"}}, .tag = "0", .outputs = {"c"}}, {.sampler = saved.bytes()}});
      bytes.resize(bytes.size() - sizeof(std::uint32_t));
      moments.push_back({space, bytes});
    }
  };
  const std::filesystem::path folder = scratch_file("space.json", "").parent_path();
  for (const char* manifest : manifests)
    add(Target::from_file(scratch_file("space.json", manifest)), KernelKind::Auto);
  for (const KernelKind kernel :
       {KernelKind::Nuts, KernelKind::RandomWalk, KernelKind::Window, KernelKind::Gibbs})
    add(Target::from_file(folder / "b.stan"), kernel);
  data.add_scalar("s", 1);
  add(Target::from_file(folder / "c.stan"), KernelKind::Auto);
  return moments;
}

template <class Value>
void overwrite(std::string& bytes, std::size_t place, Value value) {
  std::memcpy(&bytes[place], &value, std::min(sizeof value, bytes.size() - place));
}

void edit(std::string& bytes, std::array<std::uint8_t, 4> command) {
  using Real = std::numeric_limits<double>;
  constexpr std::array reals{
      0.0, -1.0, 1e-300, 1e300, -1e300, Real::infinity(), -Real::infinity(), Real::quiet_NaN()};
  const auto [low, high, kind, value] = command;
  if (bytes.empty()) return;
  const std::size_t place = (low + 256U * high) % bytes.size();
  switch (kind % 8) {
    case 0: return overwrite(bytes, place, reals.at(value % reals.size()));
    case 1: return overwrite(bytes, place, std::int64_t{value} - 2);
    case 2: return overwrite(bytes, place, (std::uint64_t{1} << value % 64U) - value / 128U);
    case 3: return overwrite(bytes, place, value);
    default: break;
  }
  // Lengthen or shorten a list that starts here.
  const std::size_t width = kind % 8 < 6 ? 8 : 1 + value % 32U;
  if (bytes.size() - place < 8 + width) return;
  const bool grows = kind % 2 == 0;
  bytes[place] = static_cast<char>(bytes[place] + (grows ? 1 : -1));
  bytes.replace(place + 8, grows ? 0 : width, grows ? bytes.substr(place + 8, width) : "");
}

/// Edits whose kind is under 224 go to the sampler's state, which is most of what can be wrong.
Checkpoint damaged(std::string bytes, std::string_view edits) {
  const auto decode = [](std::string content) {
    Archive trailer;
    std::uint32_t checksum = extend_checksum(0, content);
    trailer(checksum);
    return decode_checkpoint(content += trailer.bytes(), "input");
  };
  std::vector<std::array<std::uint8_t, 4>> commands(edits.size() / 4);
  for (std::size_t i = 0; i < commands.size(); ++i) std::memcpy(commands[i].data(), &edits[4 * i], 4);
  for (const auto command : commands) {
    if (command[2] >= 224) edit(bytes, command);
  }
  Checkpoint checkpoint = decode(std::move(bytes));
  for (const auto command : commands) {
    if (command[2] < 224) edit(checkpoint.chain.sampler, command);
  }
  return checkpoint;
}

}  // namespace

void read_input(std::string_view input) {
  static const std::vector<Moment> moments = make_moments();
  if (input.empty()) throw InputError("the input is empty");
  const Moment& moment = moments[static_cast<std::uint8_t>(input[0]) % moments.size()];
  const Checkpoint checkpoint = damaged(moment.bytes, input.substr(1));

  const std::unique_ptr<Sampler> sampler = moment.space->make_sampler(1);
  Archive saved(checkpoint.chain.sampler);
  sampler->transfer(saved);
  saved.require(saved.exhausted());
  Random random(2, 1);
  for (int step = 0; step < 8; ++step) advance(*sampler, random);
  if (sampler->warm_up_progress() < 1) return;
  const Position position = sampler->position();
  std::vector<double> draw(position.layout->columns.size());
  position.evaluator->write_draw(position.point, &random, draw);
  ChainRecord record;
  sampler->report(record);
}

}  // namespace jrjc::fuzz
