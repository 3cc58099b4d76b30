#include "runtime/compare/evidence_file.h"

#include <fmt/format.h>
#include <cmath>

#include "runtime/draws/json_fields.h"
#include "support/file.h"
#include "support/names.h"

namespace jrjc {
namespace {

constexpr std::string_view schema = "jrjc.evidence/1";
constexpr std::string_view any_schema = schema.substr(0, schema.find('/') + 1);

void check(const ModelEvidence& model) {
  const auto require = [&](bool holds, std::string_view fault) {
    if (!holds) throw InputError(fmt::format("model '{}' has {}", printable(model.name), fault));
  };
  require(is_plain_name(model.name), "a name that is not plain text");
  require(model.prior >= 0 && model.prior <= 1, "a prior that is no probability");
  const bool is_known = std::isfinite(model.log_integral.value) && model.log_integral.mcse >= 0;
  require(is_known || !model.doubt.empty(), "no estimate with an error, and no reason for that");
  for (const Divisor& divisor : model.divisors)
    require(std::isfinite(divisor.log_value.value) && divisor.log_value.mcse >= 0,
            "a divisor that is no number");
}

}  // namespace

template <class Visitor>
void fields(Visitor& field, Basis& basis) {
  field("subject", basis.subject);
  field("description", basis.description);
  field("digest", basis.digest);
}

template <class Visitor>
void fields(Visitor& field, ModelEvidence& model) {
  field("name", model.name);
  field("identity", model.identity);
  field("prior", model.prior);
  field("logIntegral", model.log_integral.value);
  field("mcse", model.log_integral.mcse);
  field("doubt", model.doubt);
  field("dividedOut", model.divisors);
  field("basis", model.basis);
  field.optional("candidates", model.candidates);
}

template <class Visitor>
void fields(Visitor& field, EvidenceFile& file) {
  field("seed", file.seed);
  field("asWritten", file.as_written);
  field("evidenceUpToConstant", file.up_to_constant);
  field("models", file.models);
  field("warnings", file.warnings);
  field.optional("candidates", file.candidates);
  field.optional("grid", file.is_grid);
}

std::string to_json(EvidenceFile file) {
  FieldWriter writer{{{"schema", schema}, {"writtenBy", "jrjc " JRJC_VERSION}}};
  fields(writer, file);
  return writer.object.dump(1, ' ', false, Json::error_handler_t::replace) + '\n';
}

EvidenceFile parse_evidence_file(std::string_view json, const std::string& origin) {
  try {
    const Json parsed = parse_shallow(json);
    const std::string found = parsed.at("schema").get<std::string>();
    if (found != schema)
      throw InputError(fmt::format("its schema is {}, and this jrjc reads {}", printable(found), schema));
    EvidenceFile file;
    FieldReader::read(parsed, file);
    if (file.models.empty()) throw InputError("it has no models");
    std::ranges::for_each(file.models, check);
    return file;
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: cannot read it as an evidence file: {}", origin, error.what()));
  } catch (const Json::exception&) {
    throw InputError(origin + ": this is damaged, or not a file that 'jrjc evidence --output' wrote");
  }
}

void check_evidence_replaceable(const std::filesystem::path& path) {
  if (!holds_data(path)) return;
  const std::string start = fmt::format("{{\n \"schema\": \"{}", any_schema);
  std::string head;
  File::open(path).read(start.size(), [&](std::string_view piece) { head += piece; });
  if (head == start) return;
  throw InputError(shown(path) +
                   ": this is not an evidence file that jrjc wrote. Choose another --output, or add --force "
                   "to replace it");
}

}  // namespace jrjc
