#include "compiler/passes/share_rows.h"

#include <algorithm>
#include <optional>
#include <unordered_map>

#include "compiler/ir/dependence.h"
#include "compiler/ir/nest.h"
#include "compiler/ir/verify.h"

namespace jrjc::passes {
namespace {

using ir::Kind;
using ir::Op;
using ir::Value;

/// Work is in simple operations on scalars, of which vector code does about 30 in a nanosecond.
constexpr struct ShareSettings {
  double costly_work = 20;
  double native_work = 2'000;
  double solver_work = 500'000;
  /// Handing a share to another thread takes a few microseconds.
  double least_work = 1e6;
  /// Each element of a share's sums is cleared, copied and added, which must be a small part of its work.
  double work_per_sum = 100;
  /// With few shares for each thread, the threads finish far apart.
  std::int64_t fewest = 4;
  std::int64_t most = 64;
  /// A share starts at a multiple of this where the iterations may run as lanes, to keep the vectors full.
  std::int64_t vector_rows = ir::panel_rows;
} settings;

double work_of(const ir::Module& module, const ir::Function& function, Value value) {
  const ir::Instruction& step = function[value];
  if (step.op == Op::NativeBlock || step.op == Op::NativeAdjoint)
    return module.natives[ir::entry(step)].callback ? settings.solver_work : settings.native_work;
  double inner = 0;
  for (const ir::Block& block : step.blocks) {
    for (const Value each : block) inner += work_of(module, function, each);
  }
  if (ir::is_loop(step.op)) return inner * static_cast<double>(ir::likely_count(function, value));
  return inner + (ir::is_costly(step.op) ? settings.costly_work : 1);
}

/// Lines must be printed in order, and the host's functions called on its own threads.
bool calls_host(const ir::Module& module) {
  return std::ranges::count(module.messages, ir::Message::Role::Line, &ir::Message::role) > 0 ||
         std::ranges::count(module.natives, "host_value", &ir::Native::name) > 0;
}

/// How a loop's iterations are divided.
struct Division {
  std::int64_t rows;
  /// The rows are dealt out in groups of this many.
  std::int64_t group = settings.vector_rows;
  std::int64_t shares = 0;
  /// The buffers in which different iterations may add to one element, with their sizes.
  std::vector<std::pair<Value, std::int64_t>> sums;
  /// Of all those.
  std::int64_t sum_size = 0;

  [[nodiscard]] std::int64_t groups() const { return (rows + group - 1) / group; }
};

std::optional<Division> divide(const ir::Module& module, const ir::Function& function, Value loop) {
  const auto rows = function.as_integer(function[loop].operands[0]);
  const double work = work_of(module, function, loop);
  if (!rows || work < settings.least_work * settings.fewest || !ir::is_parallel(module, function, loop))
    return std::nullopt;
  Division division{*rows};
  for (const auto& [buffer, use] : ir::effects_of(module, function, loop).uses) {
    if (function.is_resizable(buffer)) return std::nullopt;
    if (use != ir::Adds || !ir::disjoint_buffers(function, {loop}, {buffer}).empty()) continue;
    const Value size = function.size_of(buffer);
    if (function[buffer].kind != Kind::RealBuffer || size == ir::none || !function.is_constant(size))
      return std::nullopt;
    division.sums.emplace_back(buffer, function[size].payload);
    division.sum_size += function[size].payload;
  }
  ir::walk(function, function[loop].blocks[0], [&](Value value) {
    const Op op = function[value].op;
    if (op == Op::NativeBlock || op == Op::NativeAdjoint || op == Op::Repeat) division.group = 1;
  });
  const double least =
      std::max(settings.least_work, settings.work_per_sum * static_cast<double>(division.sum_size));
  const std::int64_t most = std::min({settings.most, division.rows / division.group,
                                      ir::max_elements / std::max<std::int64_t>(division.sum_size, 1)});
  division.shares = static_cast<std::int64_t>(std::min(work / least, static_cast<double>(most)));
  // An even number suits the usual numbers of threads.
  division.shares -= division.shares % settings.fewest;
  return division.shares > 0 ? std::optional(division) : std::nullopt;
}

/// Writes the function for one share of a loop, and the call that takes the loop's place.
class Outliner {
 public:
  Outliner(ir::Builder& caller, ir::Function& share, Value loop, Division division)
      : caller_(caller),
        whole_(caller.function),
        share_(share),
        callee_(caller.module, share, share.body),
        loop_(loop),
        division_(std::move(division)) {}

  void run(std::size_t native) {
    const Value number_cell = share_.add_parameter(Kind::IntBuffer);
    const Value number = callee_.load(number_cell);
    share_[number].range = {0, division_.shares - 1};
    const Value partial_sums =
        caller_.allocate(Kind::Real, caller_.integer(division_.shares * division_.sum_size));
    const Value own_sums = pass(partial_sums);
    for (const auto& [buffer, size] : division_.sums) renamed_[buffer] = callee_.zeros(callee_.integer(size));
    for (const Value input : ir::effects_of(caller_.module, whole_, loop_).inputs) capture(input);
    copy_loop(number);
    for_each_sum(callee_, number, [&](Value buffer, Value index, Value position) {
      callee_.store(own_sums, position, callee_.load(renamed_.at(buffer), index));
    });

    std::vector<Value> operands;
    for (const Value buffer : arguments_) {
      operands.insert(operands.end(), {buffer, caller_.integer(0), caller_.integer(division_.shares),
                                       caller_.integer(std::ssize(arguments_))});
    }
    caller_.emit(Op::NativeBlock, Kind::Void, std::move(operands), static_cast<std::int64_t>(native));
    caller_.loop(caller_.integer(division_.shares), [&](Value share) {
      for_each_sum(caller_, share, [&](Value buffer, Value index, Value position) {
        caller_.accumulate(buffer, index, caller_.load(partial_sums, position));
      });
    });
  }

 private:
  /// Emits `visit(buffer, index, position)` for each element of the sums, and its place among all shares'.
  void for_each_sum(ir::Builder& builder, Value share,
                    const std::function<void(Value, Value, Value)>& visit) {
    Value start = builder.multiply(share, builder.integer(division_.sum_size));
    for (const auto& sum : division_.sums) {
      const Value size = builder.integer(sum.second);
      if (sum.second == 1) {
        visit(sum.first, builder.integer(0), start);
      } else {
        builder.loop(size, [&](Value index) { visit(sum.first, index, builder.add(start, index)); });
      }
      start = builder.add(start, size);
    }
  }

  /// The parameter as which the share sees a buffer of the caller's.
  Value pass(Value buffer) {
    arguments_.push_back(buffer);
    const Value parameter = share_.add_parameter(whole_[buffer].kind);
    const Value size = whole_.size_of(buffer);
    if (size != ir::none && whole_.is_constant(size)) share_[parameter].operands = {capture(size)};
    return parameter;
  }

  /// A value from before the loop, as the share sees it.
  Value capture(Value value) {
    const ir::Instruction& source = whole_[value];
    if (source.op == Op::Constant) return share_.constant(source.kind, source.payload);
    if (const auto found = renamed_.find(value); found != renamed_.end()) return found->second;
    if (source.op == Op::Global || source.op == Op::Import) return copy(value);
    if (ir::is_buffer(source.kind)) return renamed_[value] = pass(value);
    const Value stored = caller_.convert(value, source.kind == Kind::Real ? Kind::Real : Kind::Int);
    const Value loaded = callee_.load(pass(caller_.cell(stored)));
    if (source.kind == Kind::Int) share_[loaded].range = source.range;
    return renamed_[value] = callee_.convert(loaded, source.kind);
  }

  Value copy(Value value) {
    const ir::Instruction& source = whole_[value];
    ir::Instruction same{
        .op = source.op, .kind = source.kind, .payload = source.payload, .range = source.range};
    for (const Value operand : source.operands) same.operands.push_back(capture(operand));
    const Value result = renamed_[value] = share_.add(std::move(same));
    for (const ir::Block& block : source.blocks) {
      ir::Block inner = callee_.nested([&] { copy(block); });
      share_[result].blocks.push_back(std::move(inner));
    }
    callee_.append(result);
    return result;
  }

  void copy(const ir::Block& block) {
    for (const Value value : block) copy(value);
  }

  void copy_loop(Value number) {
    ir::Builder& b = callee_;
    const auto first_row = [&](Value share) {
      const Value group = b.make(
          Op::Quotient, {b.multiply(share, b.integer(division_.groups())), b.integer(division_.shares)});
      return b.multiply(group, b.integer(division_.group));
    };
    const Value first = first_row(number);
    const Value count = b.subtract(
        b.make(Op::Min, {first_row(b.add(number, b.integer(1))), b.integer(division_.rows)}), first);
    const std::int64_t usual = division_.groups() / division_.shares * division_.group;
    share_[count].range = {usual - division_.group + 1, usual + division_.group};
    b.loop(count, [&](Value offset) {
      const Value row = renamed_[loop_] = b.add(first, offset);
      share_[row].range = {0, division_.rows - 1};
      copy(whole_[loop_].blocks[0]);
    });
  }

  ir::Builder& caller_;
  const ir::Function& whole_;
  ir::Function& share_;
  ir::Builder callee_;
  Value loop_;
  Division division_;
  std::vector<Value> arguments_;
  std::unordered_map<Value, Value> renamed_;
};

void share_within(ir::Module& module, ir::Function& function, ir::Block& block) {
  ir::Block result;
  ir::Builder builder(module, function, result);
  for (const Value value : block) {
    auto division = function[value].op == Op::For ? divide(module, function, value) : std::nullopt;
    if (!division) {
      for (ir::Block& inner : function[value].blocks) share_within(module, function, inner);
      result.push_back(value);
      continue;
    }
    const std::size_t index =
        module.add_function(function.name + ".share." + std::to_string(module.functions.size()));
    module.natives.push_back({.name = "shares", .callback = index});
    Outliner(builder, module.functions[index], value, *std::move(division)).run(module.natives.size() - 1);
    ir::verify(module, module.functions[index], "share-rows");
  }
  block = std::move(result);
}

}  // namespace

void share_rows(ir::Module& module, ir::Function& function) {
  if (!calls_host(module)) share_within(module, function, function.body);
}

}  // namespace jrjc::passes
