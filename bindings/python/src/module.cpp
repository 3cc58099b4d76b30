// jrjc._core: the library's inputs and jobs. The rest of the package is Python.

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "jrjc/error.h"
#include "jrjc/job.h"
#include "jrjc/jrjc.h"
#include "jrjc/options.h"
#include "model.h"

namespace nb = nanobind;
namespace fs = std::filesystem;

namespace jrjc::python {
namespace {

using Unlocked = nb::call_guard<nb::gil_scoped_release>;
using Paths = std::vector<fs::path>;

/// A message may quote bytes of a file that are not UTF-8.
nb::object text_of(std::string_view text) {
  return nb::steal(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace"));
}

void translate(const std::exception_ptr& failure, void* /*payload*/) {
  const auto raise = [](const char* type, const Error& error) {
    PyErr_SetObject(nb::module_::import_("jrjc.errors").attr(type).ptr(), text_of(error.what()).ptr());
  };
  try {
    std::rethrow_exception(failure);
  } catch (const InputError& error) {
    raise("InputError", error);
  } catch (const RunError& error) {
    raise("RunError", error);
  } catch (const Error& error) {
    raise("Error", error);
  }
}

nb::tuple tuple_of(DrawBlock& block) {
  const std::size_t width = block.columns.size() + 2;
  auto* rows = new std::vector<double>(std::move(block.rows));
  const nb::capsule owner(rows, [](void* kept) noexcept { delete static_cast<std::vector<double>*>(kept); });
  return nb::make_tuple(block.model, block.chain, block.columns,
                        nb::ndarray<nb::numpy, double>(rows->data(), {rows->size() / width, width}, owner));
}

nb::dict take_outcome(Job& job) {
  Outcome outcome = job.take_outcome();
  nb::list draws;
  for (DrawBlock& block : outcome.draws) draws.append(tuple_of(block));
  nb::dict fields;
  fields["text"] = text_of(outcome.text);
  fields["json"] = text_of(outcome.json);
  fields["markdown"] = text_of(outcome.markdown);
  fields["latex"] = text_of(outcome.latex);
  fields["draws"] = draws;
  fields["draw_files"] = Paths(outcome.draw_files.begin(), outcome.draw_files.end());
  fields["share_count"] = outcome.share_count;
  fields["inputs"] = Paths(outcome.inputs.begin(), outcome.inputs.end());
  fields["share"] = outcome.share;
  return fields;
}

void bind_inputs(nb::module_& module) {
  nb::class_<Data>(module, "Data")
      .def(nb::init<>())
      .def(
          "add_file", [](Data& data, const fs::path& path) { data.add_file(path); }, Unlocked())
      .def("add_json", [](Data& data, std::string_view text) { data.add_json(text); })
      .def("add_array", [](Data& data, const std::string& name,
                           const nb::ndarray<const double, nb::c_contig, nb::device::cpu>& array) {
        data.add_array(name, {array.shape_ptr(), array.ndim()}, {array.data(), array.size()});
      });
  nb::class_<Program>(module, "Program")
      .def_static(
          "from_file",
          [](const fs::path& path, const Paths& include) { return Program::from_file(path, include); },
          Unlocked())
      .def("warnings", [](const Program& program) {
        return std::vector<std::string>(program.warnings().begin(), program.warnings().end());
      });
  nb::class_<Target>(module, "Target")
      .def_static(
          "from_files",
          [](const Paths& paths, const Paths& include) { return Target::from_files(paths, include); },
          Unlocked());
  nb::class_<SampleOptions>(module, "Options")
      .def(nb::init<>())
      .def_rw("init", &SampleOptions::init)
      .def("set", &set_option);
}

void bind_jobs(nb::module_& module) {
  nb::class_<Request>(module, "Request")
      .def(nb::init<>())
      .def_rw("command", &Request::command)
      .def_rw("target", &Request::target)
      .def_rw("data", &Request::data)
      .def_rw("options", &Request::options)
      .def_rw("files", &Request::files)
      .def_rw("stage", &Request::stage)
      .def_rw("share", &Request::share)
      .def_rw("share_count", &Request::share_count)
      .def_rw("shares", &Request::shares);
  nb::class_<Job>(module, "Job")
      .def(nb::init<Request>())
      .def("wait", &Job::wait, Unlocked())
      .def("cancel", &Job::cancel)
      .def("progress", &Job::progress)
      .def("take_lines",
           [](Job& job) {
             nb::list lines;
             for (const std::string& line : job.take_lines()) lines.append(text_of(line));
             return lines;
           })
      .def("take_outcome", &take_outcome);
}

}  // namespace
}  // namespace jrjc::python

// NOLINTNEXTLINE(performance-unnecessary-value-param): the macro declares it.
NB_MODULE(_core, module) {
  // A traceback or a daemon thread may rightly hold objects at exit.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(jrjc::python::translate);
  module.attr("version") = jrjc_version();
  jrjc::python::bind_inputs(module);
  jrjc::python::bind_jobs(module);
  jrjc::python::bind_model(module);
}
