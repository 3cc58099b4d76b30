// Data, environments and programs.

#include <array>
#include <stdexcept>

#include "runtime/capi/handles.h"

namespace capi = jrjc::capi;
using capi::guarded, capi::required, capi::span_of, capi::text_of;

namespace {

/// Calls `callback` with the arguments as C sees them, then with `rest`.
template <class Callback, class... Rest>
void call_function(Callback callback, void* user, const std::string& name,
                   jrjc::HostFunction::Arguments arguments, Rest... rest) {
  // Few functions have so many arguments that a call must allocate.
  std::array<jrjc_argument, 16> few;
  std::vector<jrjc_argument> many(arguments.size() > few.size() ? arguments.size() : 0);
  jrjc_argument* const first = many.empty() ? few.data() : many.data();
  jrjc_argument* next = first;
  for (const auto& [values, shape, adjoints] : arguments) {
    *next++ = {values.data(), values.size(), shape.data(), shape.size(),
               adjoints.empty() ? nullptr : adjoints.data()};
  }
  if (!capi::is_done(callback(user, first, arguments.size(), rest...), name))
    throw std::domain_error("the host rejects these arguments");
}

jrjc::HostFunction host_function(const jrjc_function& given) {
  using Arguments = jrjc::HostFunction::Arguments;
  const std::string name = text_of(given.name, "the function's name");
  if (given.value == nullptr) capi::refuse_null("the function's value");
  jrjc::HostFunction function{.name = name, .revision = capi::text_or(given.revision, "")};
  function.value = [given, name](Arguments arguments, std::span<double> result) {
    call_function(given.value, given.user, name, arguments, result.data(), result.size());
  };
  if (given.pullback != nullptr) {
    function.pullback = [given, name](Arguments arguments, std::span<const double> result,
                                      std::span<const double> weights) {
      call_function(given.pullback, given.user, name, arguments, result.data(), weights.data(),
                    result.size());
    };
  }
  if (given.shape != nullptr) {
    function.shape = [given, name](Arguments arguments, std::span<std::int64_t> shape) {
      call_function(given.shape, given.user, name, arguments, shape.data(), shape.size());
    };
  }
  return function;
}

}  // namespace

jrjc_error* jrjc_data_create(jrjc_data** data) {
  return capi::create(data, [] { return jrjc_data(); });
}

void jrjc_data_free(jrjc_data* data) { delete data; }

jrjc_error* jrjc_data_set_decimal_mark(jrjc_data* data, char mark) {
  return guarded([&] { required(data, "data").values.set_decimal_mark(mark); });
}

jrjc_error* jrjc_data_set_row_names(jrjc_data* data, int row_names) {
  return guarded([&] { required(data, "data").values.set_row_names(row_names != 0); });
}

jrjc_error* jrjc_data_add_file(jrjc_data* data, const char* path) {
  return guarded([&] { required(data, "data").values.add_file(text_of(path, "path")); });
}

jrjc_error* jrjc_data_add_json(jrjc_data* data, const char* text) {
  return guarded([&] { required(data, "data").values.add_json(text_of(text, "text")); });
}

jrjc_error* jrjc_data_add_json_file(jrjc_data* data, const char* path) {
  return guarded([&] { required(data, "data").values.add_json_file(text_of(path, "path")); });
}

jrjc_error* jrjc_data_add_table(jrjc_data* data, const char* name, const char* path, const char* header) {
  return guarded([&] {
    jrjc::Data& values = required(data, "data").values;
    if (header == nullptr) {
      values.add_file(text_of(name, "name"), text_of(path, "path"));
    } else {
      values.add_column(text_of(name, "name"), text_of(path, "path"), header);
    }
  });
}

jrjc_error* jrjc_data_add_factor(jrjc_data* data, const char* name, const char* path, const char* header,
                                 const char* const* levels, size_t count) {
  return guarded([&] {
    std::vector<std::string> labels;
    for (const char* level : capi::span_of(levels, count, "levels"))
      labels.emplace_back(text_of(level, "a level"));
    required(data, "data")
        .values.add_factor(text_of(name, "name"), text_of(path, "path"), text_of(header, "header"), labels);
  });
}

jrjc_error* jrjc_data_add_array(jrjc_data* data, const char* name, const int64_t* shape, size_t rank,
                                const double* values, size_t size) {
  return guarded([&] {
    required(data, "data")
        .values.add_array(text_of(name, "name"), span_of(shape, rank, "shape"),
                          span_of(values, size, "values"));
  });
}

jrjc_error* jrjc_environment_create(jrjc_environment** environment) {
  return capi::create(environment, [] { return jrjc_environment(); });
}

void jrjc_environment_free(jrjc_environment* environment) { delete environment; }

jrjc_error* jrjc_environment_add_include_path(jrjc_environment* environment, const char* path) {
  return guarded(
      [&] { required(environment, "environment").include_paths.emplace_back(text_of(path, "path")); });
}

jrjc_error* jrjc_environment_add_function(jrjc_environment* environment, const jrjc_function* function) {
  return guarded([&] {
    required(environment, "environment").functions.push_back(host_function(required(function, "function")));
  });
}

jrjc_error* jrjc_program_from_source(const char* text, const char* name, const jrjc_environment* environment,
                                     jrjc_program** program) {
  return capi::create(program, [&] {
    const auto& [include_paths, functions] = capi::or_default(environment);
    return jrjc::Program::from_source(text_of(text, "text"), capi::text_or(name, "<source>"), include_paths,
                                      functions);
  });
}

jrjc_error* jrjc_program_from_file(const char* path, const jrjc_environment* environment,
                                   jrjc_program** program) {
  return capi::create(program, [&] {
    const auto& [include_paths, functions] = capi::or_default(environment);
    return jrjc::Program::from_file(text_of(path, "path"), include_paths, functions);
  });
}

void jrjc_program_free(jrjc_program* program) { delete program; }

const char* jrjc_program_warning(const jrjc_program* program, size_t index) {
  if (program == nullptr || index >= program->program.warnings().size()) return nullptr;
  return program->program.warnings()[index].c_str();
}
