#include "stdlib/native/natives.h"

#include "compiler/lower/calls.h"
#include "compiler/lower/storage.h"
#include "jrjc/error.h"

namespace jrjc::lower {
namespace {

[[noreturn]] void report_unknown(const std::string& name) {
  throw InternalError("the library declares an unknown native function, " + name);
}

/// The rows and columns of a dense operand's buffer.
std::pair<Value, Value> extents(Context& context, const Operand& operand) {
  const Value one = context.integer(1);
  if (operand.rank() == 0) return {one, one};
  if (operand.type == Type{.base = BaseType::RowVector}) return {one, operand.shape[0]};
  Shape others = operand.shape;
  const auto fastest = others.end() - (operand.type.base == BaseType::Matrix ? 2 : 1);
  const Value rows = *fastest;
  others.erase(fastest);
  return {rows, element_count(context, others)};
}

Operand as_reals(Context& context, const Operand& operand) {
  if (operand.type.base != BaseType::Int) return operand;
  return promote(context, operand, with_arrays(real_type, operand.type.array_depth));
}

}  // namespace

void call_native_block(Context& context, ir::Native native, const Arguments& operands, const CallInfo& call) {
  std::vector<Value> values;
  Arguments buffers;
  for (const Operand& operand : operands) {
    const Operand real = as_reals(context, operand);
    const bool is_output = buffers.size() < native.outputs;
    buffers.push_back(is_output && !real.is_dense ? allocate_like(context, real) : densify(context, real));
    const auto [rows, columns] = extents(context, real);
    values.insert(values.end(), {buffers.back().buffer, context.integer(0), rows, columns});
  }
  const std::size_t outputs = native.outputs;
  native.message = context.message(Role::Reject, call.location, "");
  context.module.natives.push_back(std::move(native));
  context.emit(ir::Op::NativeBlock, ir::Kind::Void, std::move(values),
               static_cast<std::int64_t>(context.module.natives.size() - 1));
  for (std::size_t output = 0; output < outputs; ++output) {
    if (buffers[output].buffer != operands[output].buffer)
      copy_elements(context, operands[output], buffers[output]);
  }
}

Operand call_native(Context& context, const ast::Function& function, const Arguments& arguments,
                    const CallInfo& call) {
  const std::string& name = function.name;
  if (function.result.base == BaseType::Void) {
    const native::BlockFunction* block = native::find_block_function(name);
    if (block == nullptr) report_unknown(name);
    call_native_block(context, {.name = name, .outputs = static_cast<std::size_t>(block->outputs)}, arguments,
                      call);
    return {};
  }
  std::vector<Value> values;
  values.reserve(arguments.size());
  for (const Operand& argument : arguments) values.push_back(scalar_as(context, argument, ir::Kind::Real));
  const bool is_random = native::find_random_function(name) != nullptr;
  if (!is_random && native::find_scalar_function(name) == nullptr) report_unknown(name);
  const Value result = is_random
                           ? context.emit(ir::Op::NativeRandom, ir::Kind::Real, values, context.native(name))
                           : context.make(ir::Op::NativeScalar, ir::Kind::Real, values, context.native(name));
  return make_scalar(context, context.convert(result, kind_of(function.result)));
}

}  // namespace jrjc::lower
