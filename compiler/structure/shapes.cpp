// An abstract interpretation that ignores the order of statements: a variable holds all that is ever assigned
// to it, and a function's argument all that is ever passed.

#include "compiler/structure/shapes.h"

#include <algorithm>
#include <set>
#include <utility>
#include <vector>

#include "compiler/structure/function_shapes.h"
#include "compiler/syntax/walk.h"
#include "compiler/terms/dependencies.h"
#include "compiler/terms/symbolic.h"
#include "compiler/terms/trees.h"

namespace jrjc {
namespace {

using ast::Expression;
using structure::FunctionShape;

/// What is known of a value that depends on parameters.
struct Flow {
  std::set<ParameterShape*> parameters;
  /// Whether they can change its sign.
  bool is_signed = false;
  /// Whether it rises and falls with one of them.
  bool is_wavy = false;
  bool is_log_density = false;

  [[nodiscard]] bool varies() const { return !parameters.empty(); }
  bool operator==(const Flow&) const = default;

  Flow& operator+=(const Flow& other) {
    parameters.insert(other.parameters.begin(), other.parameters.end());
    is_signed = is_signed || other.is_signed;
    is_wavy = is_wavy || other.is_wavy;
    is_log_density = is_log_density || other.is_log_density;
    return *this;
  }
};

using Flows = std::vector<Flow>;

Flow joined(std::span<const Flow> flows) {
  Flow all;
  for (const Flow& flow : flows) all += flow;
  return all;
}

Flow marked(Flow flow, Shape shape) {
  for (ParameterShape* parameter : flow.parameters) parameter->shape = std::max(parameter->shape, shape);
  flow.is_wavy = flow.varies() && (flow.is_wavy || shape >= Shape::Rugged);
  return flow;
}

Flow with_sign(Flow flow, bool is_signed) {
  flow.is_signed = flow.varies() && is_signed;
  return flow;
}

void mark_scale(const Flow& flow) {
  for (ParameterShape* parameter : flow.parameters) parameter->is_scale = true;
  marked(flow, Shape::Smooth);
}

/// A log density that is scaled may no longer be concave.
Flow scaled(const Flow& flow) { return flow.is_log_density ? marked(flow, Shape::Smooth) : flow; }

Flow difference(Flow left, const Flow& right) { return with_sign(left += scaled(right), true); }

/// The coefficient of a wave is linear given that wave.
Flow product(Flow left, const Flow& right) {
  if (!left.varies() || !right.varies()) return scaled(left += right);
  const bool has_free_signs = left.is_signed && right.is_signed && left.is_wavy == right.is_wavy;
  return marked(left += right, has_free_signs ? Shape::Rugged : Shape::Smooth);
}

Flow quotient(const Flow& above, const Flow& below) {
  return product(above, marked(below, below.is_wavy     ? Shape::Spiky
                                      : below.is_signed ? Shape::Rugged
                                                        : Shape::Smooth));
}

Flow probability(std::string_view name, const Flows& arguments) {
  const structure::DistributionShape distribution = structure::distribution_shape(name);
  Flow locations;
  for (std::size_t i = 1; i < arguments.size(); ++i) {
    if (i < distribution.first_location || i >= distribution.end) {
      mark_scale(arguments[i]);
    } else {
      // A regression's first matrix multiplies the rest.
      if (i > distribution.first_location) product(arguments[distribution.first_location], arguments[i]);
      locations += arguments[i];
    }
  }
  if (distribution.is_heavy_tailed && !arguments.front().varies()) marked(locations, Shape::Rugged);
  Flow result = marked(joined(arguments), distribution.is_log_concave ? Shape::Linear : Shape::Smooth);
  result.is_log_density = result.varies();
  return result;
}

bool has_one_sign(const ast::SizedType& type) {
  using enum ast::Constraint;
  if (type.constraint == Bounds) return type.lower && constant_value(*type.lower).value_or(0) >= 0;
  return type.constraint != None && type.constraint != Affine && type.constraint != Ordered &&
         type.constraint != UnitVector && type.constraint != SumToZero;
}

class Analysis {
 public:
  explicit Analysis(const ast::Program& tree) : tree_(tree) {}

  /// Marks are made anew in each pass, since what a later one learns can excuse a product.
  ProgramShape run() {
    do {
      has_changed_ = false;
      visited_.clear();
      for (const auto* block : {&tree_.parameters, &tree_.transformed_parameters, &tree_.model}) {
        for (const ast::Statement& statement : *block)
          block == &tree_.parameters ? declare_parameter(statement) : visit(statement);
      }
    } while (has_changed_);
    return std::move(result_);
  }

 private:
  /// A function's result is its variable with no name.
  using Variable = std::pair<const ast::Function*, std::string>;

  void assign(const Variable& variable, const Flow& flow) {
    if (!flow.varies()) return;
    Flow& held = variables_[variable];
    const Flow before = held;
    has_changed_ = (held += flow) != before || has_changed_;
  }

  void declare_parameter(const ast::Statement& statement) {
    const auto& declaration = std::get<ast::Declaration>(statement.node);
    const ast::SizedType& type = declaration.type;
    ParameterShape& own = result_.parameters[declaration.name];
    const bool is_plain = type.constraint == ast::Constraint::None && type.slots.empty();
    own = {is_plain ? Shape::Linear : Shape::Smooth};
    assign({nullptr, declaration.name}, {{&own}, !has_one_sign(type)});
    for (const auto* part : {&type.lower, &type.upper, &type.offset, &type.multiplier}) {
      if (*part) marked(flow_of(**part), Shape::Smooth);
    }
  }

  void visit(const ast::Statement& root) {
    trees::for_each_nested(root, [&](const ast::Statement& statement) {
      std::visit([&](const auto& node) { take(node); }, statement.node);
    });
  }

  void take(const ast::Declaration& node) {
    if (node.initial) assign({function_, node.name}, flow_of(*node.initial));
  }
  void take(const ast::Assignment& node) {
    assigned_ = flow_of(node.target);
    const Flow value = flow_of(node.value);
    for (const std::string_view name : assigned_variables(node.target))
      assign({function_, std::string(name)}, value);
  }
  void take(const ast::Increment& node) { flow_of(node.value); }
  void take(const ast::Tilde& node) {
    Flow all = flow_of(node.density);
    for (const auto* bound : {&node.lower, &node.upper}) {
      if (*bound) marked(all += flow_of(**bound), Shape::Smooth);
    }
  }
  void take(const ast::CallStatement& node) { flow_of(node.call); }
  void take(const ast::If& node) { flow_of(node.condition); }
  void take(const ast::While& node) { flow_of(node.condition); }
  void take(const ast::ForEach& node) { assign({function_, node.variable}, flow_of(node.container)); }
  void take(const ast::Return& node) {
    if (node.value) assign({function_, ""}, flow_of(*node.value));
  }
  void take(const auto& /*node*/) {}

  Flow flow_of(const Expression& expression) {
    if (is_size_call(expression)) return {};
    if (const auto* name = std::get_if<ast::Name>(&expression.node))
      return variables_[{function_, name->name}];
    if (std::holds_alternative<ast::AssignedValue>(expression.node)) return assigned_;
    Flows parts;
    ast::for_each_child(expression, [&](const Expression& child) { parts.push_back(flow_of(child)); });
    if (const auto* call = std::get_if<ast::Call>(&expression.node)) return result_of(*call, parts);
    if (std::holds_alternative<ast::Unary>(expression.node)) return scaled(parts[0]);
    const auto* binary = std::get_if<ast::Binary>(&expression.node);
    if (binary == nullptr) return joined(parts);
    switch (binary->op) {
      case ast::Operator::Add: return joined(parts);
      case ast::Operator::Subtract: return difference(parts[0], parts[1]);
      case ast::Operator::Multiply: return product(parts[0], parts[1]);
      case ast::Operator::Divide: return quotient(parts[0], parts[1]);
      default: return marked(joined(parts), Shape::Rugged);
    }
  }

  Flow call_user(const ast::Function& function, const Flows& arguments) {
    if (!function.body) return with_sign(marked(joined(arguments), Shape::Rugged), true);
    for (std::size_t i = 0; i < arguments.size(); ++i)
      assign({&function, function.parameters[i].name}, arguments[i]);
    if (visited_.insert(&function).second) {
      const ast::Function* caller = std::exchange(function_, &function);
      const Flow assigned = assigned_;
      visit(*function.body);
      function_ = caller;
      assigned_ = assigned;
    }
    return joined(arguments).varies() ? variables_[{&function, ""}] : Flow();
  }

  Flow result_of(const ast::Call& call, const Flows& arguments) {
    const ast::Function* function = call.callee.function;
    if (function != nullptr && function->origin == ast::Function::Origin::User)
      return call_user(*function, arguments);
    Flow all = joined(arguments);
    if (!all.varies()) return all;
    if (call.name.starts_with("reduce_sum")) {
      // The slice is followed by its two ends where the call has the grain size.
      Flows passed(arguments.begin() + 1, arguments.end());
      passed.insert(passed.begin() + 1, Flow());
      const auto* callback = std::get_if<ast::Name>(&call.arguments[0].node);
      if (callback != nullptr && callback->function != nullptr) return call_user(*callback->function, passed);
    }
    if (call.name == "subtract") return difference(arguments[0], arguments[1]);
    if (call.name == "divide" || call.name == "elt_divide") return quotient(arguments[0], arguments[1]);
    if (call.name == "inv") return quotient({}, all);
    if (call.name == "log") mark_scale(all);
    // This is how a bump is made.
    if (call.name == "exp" && (all.is_wavy || all.is_log_density)) marked(all, Shape::Spiky);
    switch (structure::function_shape(call.name)) {
      case FunctionShape::Linear: return call.name == "minus" ? scaled(all) : all;
      case FunctionShape::Product:
        return product(joined(std::span(arguments).first(arguments.size() - 1)), arguments.back());
      case FunctionShape::Monotone:
        return with_sign(marked(all, Shape::Smooth), all.is_signed || call.name != "expm1");
      case FunctionShape::Positive: return with_sign(marked(all, Shape::Smooth), false);
      case FunctionShape::Folding: {
        const bool takes_function = std::ranges::any_of(call.arguments, [](const Expression& argument) {
          return argument.type.base == BaseType::Function;
        });
        return marked(all, all.is_signed || takes_function ? Shape::Rugged : Shape::Smooth);
      }
      case FunctionShape::Solver: result_.has_solver = true; [[fallthrough]];
      case FunctionShape::Switching: return marked(all, Shape::Rugged);
      case FunctionShape::Periodic: return with_sign(marked(all, Shape::Spiky), true);
      case FunctionShape::Probability: return probability(call.name, arguments);
    }
    return all;
  }

  const ast::Program& tree_;
  ProgramShape result_;
  std::map<Variable, Flow> variables_;
  bool has_changed_ = false;

  /// In this pass.
  std::set<const ast::Function*> visited_;
  /// Null outside functions.
  const ast::Function* function_ = nullptr;
  /// The left side of the assignment at hand.
  Flow assigned_;
};

}  // namespace

Shape ProgramShape::worst() const {
  Shape shape = Shape::Linear;
  for (const auto& [name, parameter] : parameters) shape = std::max(shape, parameter.shape);
  return shape;
}

ProgramShape shape_of(const CheckedProgram& program) { return Analysis(program.tree()).run(); }

}  // namespace jrjc
