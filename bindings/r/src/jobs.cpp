// The library's jobs. R is called only on its own thread, and never while the library is on the stack.

#include <cpp11.hpp>
#include <cpp11/declarations.hpp>

#include <R_ext/Rdynload.h>

#include "jrjc/error.h"
#include "jrjc/job.h"
#include "jrjc/options.h"

namespace {

using cpp11::literals::operator""_nm;
using JobPointer = cpp11::external_pointer<jrjc::Job>;
using Paths = std::vector<std::filesystem::path>;

std::string text_of(SEXP text) { return cpp11::as_cpp<std::string>(text); }

std::vector<std::string> texts_of(SEXP texts) {
  return texts == R_NilValue ? std::vector<std::string>() : cpp11::as_cpp<std::vector<std::string>>(texts);
}

Paths paths_of(SEXP paths) {
  const std::vector<std::string> texts = texts_of(paths);
  return {texts.begin(), texts.end()};
}

jrjc::Data data_of(SEXP given) {
  jrjc::Data data;
  if (given == R_NilValue) return data;
  const cpp11::list parts(given);
  for (const std::filesystem::path& file : paths_of(parts["files"])) data.add_file(file);
  for (const std::string& text : texts_of(parts["texts"])) data.add_json(text);
  for (SEXP element : cpp11::list(parts["arrays"])) {
    const cpp11::list array(element);
    const auto sizes = cpp11::as_cpp<std::vector<int>>(array["shape"]);
    data.add_array(text_of(array["name"]), std::vector<std::int64_t>(sizes.begin(), sizes.end()),
                   cpp11::as_cpp<std::vector<double>>(array["values"]));
  }
  return data;
}

jrjc::Target target_of(const cpp11::list& call) {
  const Paths include = paths_of(call["include_paths"]), paths = paths_of(call["paths"]);
  if (!paths.empty()) return jrjc::Target::from_files(paths, include);
  jrjc::Target target;
  if (call["models"] == R_NilValue) return target;
  for (SEXP element : cpp11::list(call["models"])) {
    const cpp11::list model(element);
    const std::string name = text_of(model["name"]);
    const jrjc::Program program = model["code"] == R_NilValue
                                      ? jrjc::Program::from_file(text_of(model["path"]), include)
                                      : jrjc::Program::from_source(text_of(model["code"]), name, include);
    if (model["family"] != R_NilValue) return jrjc::Target::from_family(program, text_of(model["family"]));
    target.add_model(name, program, {}, data_of(model["data"]));
    if (model["weight"] != R_NilValue) target.set_prior_weight(name, cpp11::as_cpp<double>(model["weight"]));
  }
  return target;
}

jrjc::Request request_of(const cpp11::list& call) {
  jrjc::Request request;
  request.command = text_of(call["command"]);
  request.stage = text_of(call["stage"]);
  request.target = target_of(call);
  request.data = data_of(call["data"]);
  request.options.init = data_of(call["init"]);
  const std::vector<std::string> flags = texts_of(call["flags"]);
  for (std::size_t i = 0; i + 1 < flags.size(); i += 2)
    jrjc::set_option(request.options, flags[i], flags[i + 1]);
  request.files = paths_of(call["files"]);
  request.shares = texts_of(call["shares"]);
  if (request.stage == "share") {
    request.share = cpp11::as_cpp<std::size_t>(call["share"]) - 1;
    request.share_count = cpp11::as_cpp<std::size_t>(call["share_count"]);
  }
  return request;
}

SEXP list_of(const jrjc::Outcome& outcome) {
  cpp11::writable::list draws;
  for (const jrjc::DrawBlock& block : outcome.draws) {
    draws.push_back(cpp11::writable::list({"model"_nm = block.model, "chain"_nm = block.chain,
                                           "columns"_nm = block.columns, "rows"_nm = block.rows}));
  }
  return cpp11::writable::list({"text"_nm = outcome.text, "json"_nm = outcome.json,
                                "markdown"_nm = outcome.markdown, "latex"_nm = outcome.latex,
                                "draws"_nm = draws, "draw_files"_nm = outcome.draw_files,
                                "share_count"_nm = static_cast<int>(outcome.share_count),
                                "inputs"_nm = outcome.inputs, "share"_nm = outcome.share});
}

SEXP failure(const char* kind, const char* message) {
  cpp11::writable::list fields({"kind"_nm = kind, "message"_nm = message});
  fields.attr("class") = "jrjc_failure";
  return fields;
}

/// What the library throws is returned, for R to signal with its class and at any length.
template <class Action>
SEXP guarded(const Action& action) {
  BEGIN_CPP11
  try {
    return action();
  } catch (const jrjc::InputError& error) {
    return failure("input", error.what());
  } catch (const jrjc::Error& error) {
    return failure("run", error.what());
  }
  END_CPP11
}

SEXP start(SEXP call) {
  return guarded([&]() -> SEXP { return JobPointer(new jrjc::Job(request_of(call))); });
}

SEXP poll(SEXP pointer, SEXP seconds) {
  return guarded([&]() -> SEXP {
    jrjc::Job& job = *JobPointer(pointer).get();
    const bool ended = job.wait(cpp11::as_cpp<double>(seconds));
    return cpp11::writable::list({"ended"_nm = ended, "progress"_nm = job.progress().value_or(NA_REAL),
                                  "lines"_nm = job.take_lines()});
  });
}

SEXP cancel(SEXP pointer) {
  return guarded([&] {
    JobPointer(pointer)->cancel();
    return R_NilValue;
  });
}

SEXP outcome(SEXP pointer) {
  return guarded([&] { return list_of(JobPointer(pointer)->take_outcome()); });
}

SEXP check(SEXP path, SEXP include_paths) {
  return guarded([&] {
    const auto program = jrjc::Program::from_file(text_of(path), paths_of(include_paths));
    return cpp11::as_sexp(std::vector<std::string>(program.warnings().begin(), program.warnings().end()));
  });
}

template <class... Arguments>
R_CallMethodDef routine(const char* name, SEXP (*function)(Arguments...)) {
  return {name, reinterpret_cast<DL_FUNC>(function), sizeof...(Arguments)};
}

}  // namespace

extern "C" void R_init_jrjc(DllInfo* library) {
  static const R_CallMethodDef routines[] = {routine("start", start),   routine("poll", poll),
                                             routine("cancel", cancel), routine("outcome", outcome),
                                             routine("check", check),   {}};
  R_registerRoutines(library, nullptr, routines, nullptr, nullptr);
  R_useDynamicSymbols(library, FALSE);
  R_forceSymbols(library, TRUE);
}
