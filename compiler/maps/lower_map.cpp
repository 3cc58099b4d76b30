#include "compiler/maps/lower_map.h"

#include <algorithm>

#include "compiler/ir/effects.h"
#include "compiler/lower/expressions.h"
#include "compiler/lower/setup.h"
#include "compiler/lower/statements.h"
#include "compiler/lower/storage.h"

namespace jrjc::maps {
namespace {

using lower::Indices;
using lower::Operand;
using lower::Shape;
using lower::Value;

class MapLowering {
 public:
  MapLowering(lower::Unit& unit, ir::Function& function, const lower::Setup& setup, const CheckedMap& map)
      : c_(unit, function), map_(map) {
    lower::import_data(c_, setup);
  }

  void apply() {
    const Value result = output();
    const Value state = input();
    sizes_ = input();
    Value start = c_.integer(0);
    for (const ast::Statement& slot : map_.source) bind(slot, next_place(slot, state, start));
    lower::lower_top_level(c_, map_.statements, {});
    start = c_.integer(0);
    for (const ast::Statement& slot : map_.destination) {
      const Operand place = next_place(slot, result, start);
      lower::assign(c_, place, lower::lower(c_, *declaration_of(slot).initial),
                    "the " + declaration_of(slot).name);
    }
    bool uses_target = c_.reads_target;
    ir::walk(c_.function, c_.function.body,
             [&](Value value) { uses_target |= c_.function[value].op == ir::Op::AddTarget; });
    if (uses_target) {
      c_.refuse(c_.unit.program.tree().transformed_parameters.front().location,
                "a map cannot use 'target' or 'jacobian'; its Jacobian is derived for it");
    }
  }

  void draw() {
    const Value state = output();
    const Value log_density = output();
    sizes_ = input();
    const Value generates = c_.convert(c_.load(input()), ir::Kind::Bool);
    Value start = c_.integer(0);
    for (const ast::Statement& slot : map_.source.first(map_.source.size() - map_.draws.size()))
      bind(slot, next_place(slot, state, start));
    Value sum = c_.real(0);
    for (std::size_t i = 0; const ast::Statement& slot : map_.source.last(map_.draws.size())) {
      const CheckedMap::Draw& draw = map_.draws[i++];
      const Operand place = next_place(slot, state, start);
      c_.branch(generates, [&] { generate(declaration_of(slot), *draw.generator, place); });
      bind(slot, place);
      sum = c_.add(sum, lower::lower_scalar(c_, *draw.log_density, ir::Kind::Real));
    }
    c_.store(log_density, sum);
  }

 private:
  static const ast::Declaration& declaration_of(const ast::Statement& slot) {
    return std::get<ast::Declaration>(slot.node);
  }

  Value output() {
    ++c_.function.outputs;
    return input();
  }
  Value input() { return c_.function.add_parameter(ir::Kind::RealBuffer); }

  /// The slot's part of a state, in which an integer is a real. Slots must be taken in order.
  Operand next_place(const ast::Statement& slot, Value state, Value& start) {
    c_.statement = slot.location;
    const Type type = ast::unsized(declaration_of(slot).type);
    Shape shape;
    for (int axis = 0; axis < rank(type); ++axis) {
      const Value size = c_.convert(c_.load(sizes_, c_.integer(sizes_read_++)), ir::Kind::Int);
      shape.push_back(c_.make(ir::Op::Min, {c_.at_least_zero(size), c_.integer(ir::max_elements)}));
    }
    const auto position = [this, shape, first = start](Indices indices) {
      Value offset = c_.integer(0);
      for (std::size_t axis = shape.size(); axis-- > 0;)
        offset = c_.add(c_.multiply(offset, shape[axis]), indices[axis]);
      return c_.add(first, offset);
    };
    start = c_.add(start, lower::element_count(c_, shape));
    return lower::make_view(type.is_scalar() ? lower::real_type : type, shape, state, position);
  }

  /// The variable is a copy, since the statements may assign to it.
  void bind(const ast::Statement& slot, Operand place) {
    place.type = ast::unsized(declaration_of(slot).type);
    const Operand variable = lower::allocate(c_, place.type, place.shape);
    lower::copy_elements(c_, variable, place);
    lower::bind_variable(*c_.frame, declaration_of(slot).name, variable);
  }

  /// A vector is drawn entry by entry from a distribution of scalars, and whole from any other.
  void generate(const ast::Declaration& slot, const ast::Expression& generator, const Operand& place) {
    if (generator.type.is_scalar() && (is_discrete(generator.type) || slot.type.base != BaseType::Int)) {
      lower::for_each_index(c_, BaseType::Real, place.shape, [&](Indices indices) {
        const Value value = lower::lower_scalar(c_, generator, ir::Kind::Real);
        c_.store(place.buffer, (*place.at)(indices), value);
      });
    } else if (rank(generator.type) == 1 && place.rank() == 1 && generator.type.base != BaseType::Tuple) {
      Operand value = lower::lower(c_, generator);
      value.type = place.type;
      lower::assign(c_, place, std::move(value), slot.name);
    } else {
      c_.refuse(generator.location, "this draws " + to_string(generator.type) + ", but '" + slot.name +
                                        "' is " + to_string(ast::unsized(slot.type)));
    }
  }

  lower::Context c_;
  const CheckedMap& map_;
  Value sizes_ = ir::none;
  std::int64_t sizes_read_ = 0;
};

}  // namespace

LoweredProgram lower_map(const CheckedMap& map, const LoweringRequest& request) {
  LoweredProgram lowered;
  lower::Unit unit{.program = *map.program, .module = lowered.module};
  const lower::Setup setup = lower::lower_setup(unit, request, lowered);
  const auto start = [&](Entry entry, const std::string& name) {
    lowered[entry] = lowered.module.add_function(name);
    return MapLowering(unit, lowered.module.functions.back(), setup, map);
  };
  start(Entry::Density, "map").apply();
  if (!map.draws.empty()) start(Entry::Draw, "draw").draw();
  return lowered;
}

}  // namespace jrjc::maps
