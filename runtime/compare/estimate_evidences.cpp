#include "runtime/compare/estimate_evidences.h"

#include <fmt/format.h>

#include "jrjc/error.h"
#include "runtime/evidence/integrate.h"
#include "runtime/spaces/bound_model.h"
#include "support/digest.h"

namespace jrjc {
namespace {

constexpr struct EvidenceSettings {
  /// In units of `--warmup`: enough for a pilot run of three times that, after the shorter ones.
  double budget = 6;
  /// Up to this dimension, a first pilot run of this share of `--warmup` is usually enough, if it has so many
  /// steps.
  std::size_t small_dimension = 12;
  std::int64_t short_divisor = 3, least_short_length = 300;
} settings;

Integral integrate_model(const Integrand& integrand, std::uint64_t stream, const SpaceOptions& options,
                         std::size_t runs) {
  if (!integrand.obstacle.empty()) return {{}, "could not be made, since " + integrand.obstacle};
  const bool starts_short = integrand.make_evaluator()->dimension() <= settings.small_dimension &&
                            options.warmup >= settings.short_divisor * settings.least_short_length;
  const std::int64_t divisor = starts_short ? settings.short_divisor : 1;
  Integral integral =
      integrate(integrand.make_evaluator, {.kernel = integrand.kernel,
                                           .start =
                                               [&](Density& density, Random& random) {
                                                 return start_of(static_cast<Evaluator&>(density),
                                                                 integrand.kernel, options.init, random);
                                               },
                                           .search = integrand.search,
                                           .seed = options.compilation.seed,
                                           .stream = stream,
                                           .threads = options.threads,
                                           .interrupt = options.compilation.interrupt,
                                           .runs = runs,
                                           .length = options.warmup / divisor,
                                           .target_mcse = options.target_mcse,
                                           .budget = settings.budget * static_cast<double>(divisor)});
  if (integral.doubt.empty() && integrand.needs_one_mode && integral.has_several_modes)
    integral.doubt = "may be too low, since there are several modes and others may have been missed";
  return integral;
}

}  // namespace

EvidenceFile estimate_evidences(const Space& space, const SpaceOptions& options, std::size_t runs,
                                const IntegralSource& source) {
  EvidenceFile file{.seed = options.compilation.seed,
                    .as_written = options.as_written,
                    .up_to_constant = space.record.evidence_up_to_constant,
                    .warnings = space.record.warnings,
                    .candidates = space.record.candidates,
                    .is_grid = space.record.is_grid};
  for (std::size_t i = 0; i < space.record.models.size(); ++i) {
    const ModelRecord& model = space.record.models[i];
    const Integrand integrand = space.integrand(i);
    const std::string identity = sha256(integrand.identity);
    // Models have streams of their own, so that their errors are independent in whichever files they are.
    const std::uint64_t stream = std::stoull(sha256(identity + model.name).substr(0, 16), nullptr, 16);
    try {
      const Integral integral = source({model.name, identity, model.prior},
                                       [&] { return integrate_model(integrand, stream, options, runs); });
      file.models.push_back({model.name, identity, model.prior, integral.log_value, integral.doubt,
                             integrand.prior.divisors, space.basis(i), model.candidates});
    } catch (const InputError& error) {
      if (space.record.models.size() == 1) throw;
      throw InputError(fmt::format("{}\n  (in model '{}')", error.what(), model.name));
    }
  }
  return file;
}

}  // namespace jrjc
