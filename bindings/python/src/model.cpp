#include "model.h"

#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>
#include <algorithm>
#include <cmath>
#include <cstring>
#include <memory>

#include "jrjc/compiled_model.h"
#include "jrjc/options.h"

namespace nb = nanobind;

namespace jrjc::python {
namespace {

/// A vector of doubles that Python owns. The buffer protocol takes a third of the time of `nb::ndarray`.
class Vector {
 public:
  Vector() = default;
  Vector(const Vector&) = delete;
  Vector& operator=(const Vector&) = delete;
  ~Vector() { PyBuffer_Release(&view_); }

  /// False unless `object` is such a vector already.
  bool open(nb::handle object, int flags) {
    if (PyObject_GetBuffer(object.ptr(), &view_, flags | PyBUF_C_CONTIGUOUS | PyBUF_FORMAT) != 0) {
      PyErr_Clear();
      return false;
    }
    if (view_.ndim == 1 && std::strcmp(view_.format, "d") == 0) return true;
    PyBuffer_Release(&view_);
    return false;
  }

  [[nodiscard]] std::span<double> values() const {
    return {static_cast<double*>(view_.buf), static_cast<std::size_t>(view_.len) / sizeof(double)};
  }

 private:
  Py_buffer view_{};
};

class Model {
 public:
  Model(const Program& program, const Data& data, const SampleOptions& options)
      : model_(compile(program, data, options)),
        columns_(model_.columns()),
        empty_(nb::module_::import_("numpy").attr("empty")),
        as_array_(nb::module_::import_("numpy").attr("ascontiguousarray")) {}

  Model(const Model&) = delete;
  Model& operator=(const Model&) = delete;

  [[nodiscard]] std::size_t dimension() const { return model_.dimension(); }

  [[nodiscard]] nb::list columns() const {
    nb::list list;
    for (const Column& column : columns_)
      list.append(nb::make_tuple(column.name, static_cast<int>(column.kind)));
    return list;
  }

  [[nodiscard]] nb::list coordinates() const {
    nb::list list;
    for (const VariableInfo& variable : model_.variables()) {
      if (variable.kind == ValueKind::Parameter)
        list.append(nb::make_tuple(variable.name, variable.shape, variable.coordinates));
    }
    return list;
  }

  double log_density(nb::handle point, bool /*propto*/, bool jacobian) {
    Vector x;
    read(point, x);
    double value = 0;
    work([&](Workspace& workspace) {
      value = workspace.log_density(x.values());
      if (!jacobian && std::isfinite(value)) value -= workspace.log_part(DensityPart::Jacobian, x.values());
    });
    return value;
  }

  nb::tuple log_density_gradient(nb::handle point, bool /*propto*/, bool jacobian, nb::handle out) {
    double value = 0;
    const nb::object gradient = map(point, out, dimension(), [&](Workspace& workspace, auto x, auto result) {
      value = workspace.log_density_gradient(x, result);
      if (!std::isfinite(value)) {
        std::ranges::fill(result, std::nan(""));
      } else if (!jacobian) {
        std::vector<double> part(result.size());
        value -= workspace.log_part(DensityPart::Jacobian, x, part);
        std::ranges::transform(result, part, result.begin(), std::minus());
      }
    });
    return nb::make_tuple(value, gradient);
  }

  /// All three are flat.
  void log_densities(nb::handle points, nb::handle values, nb::handle gradients) {
    Vector x, y, slopes;
    read(points, x);
    if (!y.open(values, PyBUF_WRITABLE) || !slopes.open(gradients, PyBUF_WRITABLE))
      throw nb::value_error("the results must be contiguous, writable vectors of float64");
    work([&](Workspace& workspace) { workspace.log_densities(x.values(), y.values(), slopes.values()); });
  }

  nb::object hessian_product(nb::handle point, nb::handle direction, nb::handle out) {
    Vector v;
    read(direction, v);
    return map(point, out, dimension(), [&](Workspace& workspace, auto x, auto result) {
      workspace.hessian_product(x, v.values(), result);
    });
  }

  /// Dense, and flat.
  nb::object hessian(nb::handle point) {
    const std::size_t size = dimension();
    return map(point, nb::none(), size * size, [&](Workspace& workspace, auto x, auto result) {
      const auto [rows, columns, values] = workspace.hessian(x);
      std::ranges::fill(result, 0);
      for (std::size_t i = 0; i < values.size(); ++i)
        result[rows[i] * size + columns[i]] = result[columns[i] * size + rows[i]] = values[i];
    });
  }

  nb::object constrain(nb::handle point) {
    return map(point, nb::none(), columns_.size(),
               [](Workspace& workspace, auto x, auto result) { workspace.constrain(x, result); });
  }

  nb::object generate(nb::handle point, std::uint64_t seed, std::uint64_t stream) {
    return map(point, nb::none(), columns_.size(), [&](Workspace& workspace, auto x, auto result) {
      workspace.generate(x, seed, stream, result);
    });
  }

  nb::object unconstrain(nb::handle values, nb::handle out) {
    return map(values, out, dimension(),
               [](Workspace& workspace, auto x, auto result) { workspace.unconstrain(x, result); });
  }

  /// NaN for the parameters that `values` lacks.
  std::vector<double> unconstrain_data(const Data& values) {
    std::vector<double> point(dimension(), std::nan(""));
    work([&](Workspace& workspace) { workspace.unconstrain(values, point); });
    return point;
  }

  std::string explain_rejection(nb::handle point) {
    Vector x;
    read(point, x);
    std::string reason;
    work([&](Workspace& workspace) { reason = workspace.explain_rejection(x.values()); });
    return reason;
  }

 private:
  static CompiledModel compile(const Program& program, const Data& data, const SampleOptions& options) {
    const auto print = [](std::string_view line) {
      const nb::gil_scoped_acquire locked;
      nb::print(nb::steal(PyUnicode_DecodeUTF8(line.data(), std::ssize(line), "replace")));
    };
    const nb::gil_scoped_release unlocked;
    return {program, data, compile_options(options, {.on_print = print})};
  }

  void read(nb::handle object, Vector& vector) const {
    if (!vector.open(object, 0) && !vector.open(as_array_(object, "float64"), 0))
      throw nb::value_error("expected a vector of numbers, with one dimension");
  }

  /// Runs `action` without the GIL, which guards `idle_`.
  template <class Action>
  void work(const Action& action) {
    if (idle_.empty()) idle_.push_back(std::make_unique<Workspace>(model_.make_workspace()));
    std::unique_ptr<Workspace> workspace = std::move(idle_.back());
    idle_.pop_back();
    {
      const nb::gil_scoped_release unlocked;
      action(*workspace);
    }
    idle_.push_back(std::move(workspace));
  }

  /// Has `action` compute from `input` into `out`, or into a new array of `size` if that is None.
  template <class Action>
  nb::object map(nb::handle input, nb::handle out, std::size_t size, const Action& action) {
    nb::object result = out.is_none() ? empty_(size) : nb::borrow(out);
    Vector from, to;
    read(input, from);
    if (!to.open(result, PyBUF_WRITABLE))
      throw nb::value_error("out must be a contiguous, writable vector of float64");
    if (result.is(input)) throw nb::value_error("out must be another array than the input");
    work([&](Workspace& workspace) {
      action(workspace, std::span<const double>(from.values()), to.values());
    });
    return result;
  }

  CompiledModel model_;
  std::vector<Column> columns_;
  nb::object empty_, as_array_;
  std::vector<std::unique_ptr<Workspace>> idle_;
};

}  // namespace

void bind_model(nb::module_& module) {
  const auto propto = nb::arg("propto") = true, jacobian = nb::arg("jacobian") = true;
  const auto out = nb::arg("out").none() = nb::none();
  nb::class_<Model>(module, "Model")
      .def(nb::init<const Program&, const Data&, const SampleOptions&>())
      .def("param_unc_num", &Model::dimension, "The number of unconstrained coordinates.")
      .def("log_density", &Model::log_density, nb::arg("theta_unc"), nb::kw_only(), propto, jacobian,
           "With every constant, whatever `propto` says. Minus infinity where the point is rejected.")
      .def("log_density_gradient", &Model::log_density_gradient, nb::arg("theta_unc"), nb::kw_only(), propto,
           jacobian, out, "The log density and its gradient, which is NaN where the point is rejected.")
      .def("param_unconstrain", &Model::unconstrain, nb::arg("theta"), nb::kw_only(), out,
           "The inverse of `param_constrain`.")
      .def("explain_rejection", &Model::explain_rejection, nb::arg("theta_unc"),
           "Why the log density is not finite.")
      .def("_columns", &Model::columns)
      .def("_coordinates", &Model::coordinates)
      .def("_log_densities", &Model::log_densities)
      .def("_hessian", &Model::hessian)
      .def("_hessian_product", &Model::hessian_product, nb::arg(), nb::arg(), out)
      .def("_constrain", &Model::constrain)
      .def("_generate", &Model::generate)
      .def("_unconstrain_data", &Model::unconstrain_data);
}

}  // namespace jrjc::python
