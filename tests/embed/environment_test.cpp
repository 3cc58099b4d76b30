// What the host has set up for itself: its floating-point environment, its stacks, its folders.

#include <ucontext.h>
#ifdef __x86_64__
#include <pmmintrin.h>
#endif

#include <cfenv>

#include "jrjc/jrjc.h"
#include "jrjc/report.h"
#include "tests/embed/child.h"
#include "tests/embed/support.h"
#include "tests/support/runs.h"

namespace jrjc::test {
namespace {

namespace fs = std::filesystem;

constexpr int traps = FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW | FE_UNDERFLOW;

void set_odd_environment() {
  std::feclearexcept(FE_ALL_EXCEPT);
  std::fesetround(FE_UPWARD);
  feenableexcept(traps);
#ifdef __x86_64__
  _mm_setcsr(_mm_getcsr() | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON);
#endif
}

/// The rounding mode, the traps and the treatment of subnormals.
std::array<unsigned, 3> modes() {
  std::array<unsigned, 3> found = {static_cast<unsigned>(std::fegetround()),
                                   static_cast<unsigned>(fegetexcept())};
#ifdef __x86_64__
  found[2] = _mm_getcsr() & ~unsigned{_MM_EXCEPT_MASK};
#endif
  return found;
}

struct Results {
  Numbers numbers;
  std::string text;
};

/// Calls every kind of entry point, and `witness` in every kind of callback and after each call.
Results use_everything(const std::function<void()>& witness) {
  const Folder folder;
  const HostFunction same{
      .name = "same",
      .value = [&](HostFunction::Arguments x, auto y) { witness(), y[0] = x[0].values[0]; },
      .pullback = [&](HostFunction::Arguments x, auto,
                      auto weights) { witness(), x[0].adjoints[0] = weights[0]; }};
  const Program program = Program::from_source(R"(
    functions { real same(real x); }
    data { real y; real tiny; }
    transformed data { print(y / 3); }
    parameters { real x; real<lower=0.1> s; }
    model { target += normal_lpdf(same(x) | y, s) + exponential_lpdf(s - 0.1 | 1.3) + log(x + 50) - 3.9; }
    generated quantities { real small = tiny * x; real none = sqrt(-s); real large = exp(1e4 * s);
                           real next = normal_rng(x, 0.7); })",
                                               "m.stan", {}, {same});
  const Data data = Data().add_json(R"({"y": 0.3, "tiny": 1e-310, "spare": 1})");
  const auto on_print = [&](auto) { witness(); };
  Workspace workspace = CompiledModel(program, data, {.cache = false, .on_print = on_print}).make_workspace();
  Results results{evaluated(workspace, {0.7, -0.3}), workspace.explain_rejection(Numbers{-51, 0})};
  witness();
  Numbers values(6), point(2);
  workspace.generate(Numbers{0.7, -0.3}, 1, 1, values);
  workspace.unconstrain(values, point);
  results.numbers.insert(results.numbers.end(), {values[1], values[2], values[4], values[5], point[1],
                                                 workspace.log_density(Numbers{-50, 0})});
  check_refused([&] { workspace.unconstrain(Numbers{0, -1}, point); }, "s");
  witness();

  const RunSummary summary =
      *sample(Target().add_model("m", program), data,
              {.chains = 2, .warmup = 100, .samples = 50, .output = folder / "d.csv", .cache = false},
              {.on_draw = [&](auto&) { witness(); },
               .on_progress = [&](auto) { witness(); },
               .on_print = on_print,
               .on_note = [&](auto) { witness(); }})
           .summary;
  const std::vector files = {folder / "d_1.csv", folder / "d_2.csv"};
  const RunSummary reread = summarize_files(files);
  write_report(files, folder / "page.html");
  static_cast<void>(to_text(summary) + to_json(summary) + verdict(summary));
  results.numbers.insert(results.numbers.end(), {summary.quantities[0].mean, reread.quantities[1].sd});
  witness();

  // The host's own part rounds nothing.
  const auto flat = [&](auto x) { return witness(), x.empty() || std::abs(x[0]) < 1 ? 0 : -HUGE_VAL; };
  Target own;
  own.add_model("a", {.log_joint = flat}).add_model("b", {.parameters = {"x"}, .log_joint = flat});
  own.add_move({.name = "birth",
                .from = "a",
                .to = "b",
                .forward =
                    [&](auto, RandomStream& random, auto proposed) {
                      proposed[0] = random.normal();
                      return witness(), ProposalTerms{};
                    },
                .reverse = [&](auto, RandomStream&, auto) { return witness(), ProposalTerms{}; }});
  results.numbers.push_back(run(own, {}, {.chains = 2, .warmup = 200, .samples = 100}).quantities[0].mean);
  witness();

  jrjc_options* options = nullptr;
  jrjc_options_create(&options);
  jrjc_error_free(jrjc_options_set(options, "step-size", "1e999"));
  jrjc_options_free(options);
  witness();
  return results;
}

TEST_CASE("the host's traps and rounding and flushing reach its callbacks and nothing else") {
  if (!in_child()) return;
  const Results expected = use_everything([] {});
  CHECK(expected.numbers[4] > 0);
  set_odd_environment();
  std::atomic<int> strangers = 0;
  const Results found = use_everything([&, own = modes()] { strangers += modes() != own; });
  CHECK(std::fetestexcept(traps) == 0);
  std::fesetenv(FE_DFL_ENV);
  CHECK(strangers == 0);
  CHECK(found.text == expected.text);
  for (std::size_t i = 0; i < expected.numbers.size(); ++i)
    CHECK_MESSAGE(found.numbers[i] == expected.numbers[i], i);
}

TEST_CASE("what a callback does to the floating-point environment ends with it") {
  if (!in_child()) return;
  const HostFunction meddle{.name = "meddle", .value = [](auto, auto result) {
                              result[0] = 0;
                              set_odd_environment();
                            }};
  const auto before = modes();
  Workspace workspace = workspace_of(
      "functions { real meddle(real x); } parameters { real x; } model { target += x / meddle(x); }",
      {meddle});
  CHECK(workspace.log_density(Numbers{1}) == -INFINITY);
  CHECK(modes() == before);
}

void on_fibre(std::span<char> stack, const std::function<void()>& work) {
  static const std::function<void()>* current = nullptr;
  current = &work;
  ucontext_t caller{}, fibre{};
  getcontext(&fibre);
  fibre.uc_stack = {.ss_sp = stack.data(), .ss_size = stack.size()};
  fibre.uc_link = &caller;
  makecontext(&fibre, [] { (*current)(); }, 0);
  swapcontext(&caller, &fibre);
}

TEST_CASE("recursion on a small fibre goes as deep as anywhere and is an error if it runs away") {
  if (!in_child()) return;
  const char* callback_frame = nullptr;
  const HostFunction same{
      .name = "same",
      .value =
          [&](HostFunction::Arguments x, auto result) {
            callback_frame = static_cast<const char*>(__builtin_frame_address(0));
            result[0] = x[0].values[0];
          },
      .pullback = [](HostFunction::Arguments x, auto, auto weights) { x[0].adjoints[0] += weights[0]; }};
  Workspace workspace = workspace_of(R"(
    functions { real same(real x); real deep(real x, int n) { return n == 0 ? same(x) : x + deep(x, n - 1); } }
    parameters { real x; } model { target += deep(x, x > 0 ? 3000 : -1); })",
                                     {same});
  std::vector<char> on_heap(64 << 10);
  std::array<char, (64 << 10)> on_thread_stack{};
  for (const std::span<char> stack : {std::span<char>(on_heap), std::span<char>(on_thread_stack)}) {
    on_fibre(stack, [&] {
      check_refused([&] { evaluated(workspace, {-1}); }, "too deep");
      check_close(evaluated(workspace, {2}), {6002, 3001});
    });
    CHECK((callback_frame > stack.data() && callback_frame < stack.data() + stack.size()));
  }
}

TEST_CASE("the cache ignores a folder that is empty or relative") {
  if (!in_child()) return;
  for (const char* setting : {"", "relative"}) {
    CAPTURE(setting);
    const Folder working, home;
    fs::current_path(working.path);
    setenv("XDG_CACHE_HOME", setting, 1);
    for (const char* own : {setting, home.path.c_str()}) {
      setenv("HOME", own, 1);
      workspace_of("parameters { real x; } model { target += x; }", {}, {}, {.cache = true});
    }
    CHECK(working.names().empty());
    CHECK(!fs::is_empty(home / ".cache/jrjc/code"));
  }
}

TEST_CASE("a target has read its files once it is made") {
  const Folder folder;
  folder.write("body.stan", "parameters { real x; } model { x ~ normal(0, 1); }");
  folder.write("a.stan", "#include body.stan\n");
  folder.write("b.stan", "data { real m; } parameters { real y; } model { y ~ normal(m, 2); }");
  folder.write("b.json", R"({"m": 0})");
  folder.write("f.stanfunctions", "real twice(real x) { return 2 * x; }");
  folder.write("sizes.stan", "data { int K; } parameters { vector[K] x; } model { x ~ normal(0, 1); }");
  const std::array targets = {Target::from_file(folder / "a.stan"),
                              Target::from_file(folder.write("listed.json", R"json(
        {"schema": "jrjc.rj/1", "models": {"a": {"script": "a.stan"}, "b": {"script": "b.stan", "data": "b.json"}},
         "transitions": [{"type": "map", "from": "a", "to": "b", "functions": "f.stanfunctions",
                          "forward": {"map": {"y": "twice(x)"}}, "reverse": {"map": {"x": "y / 2"}}}]})json")),
                              Target::from_file(folder.write("family.json", R"(
        {"schema": "jrjc.rj/1", "family": {"type": "count", "script": "sizes.stan", "size": "K", "min": 0, "max": 2,
                                           "prior": {"type": "uniform"}}})"))};
  check_refused([&] { Target::from_file(folder / "absent.stan"); }, "absent.stan");
  check_refused([&] { Target::from_file(folder.write("bad.stan", "model { x ~ normal(0, 1); }")); },
                "bad.stan:1:");
  for (const std::string& name : folder.names()) fs::remove(folder / name);
  for (const Target& target : targets)
    CHECK(validate(target, {}, {.cache = false}).headline.starts_with("Validated"));
}

}  // namespace
}  // namespace jrjc::test
