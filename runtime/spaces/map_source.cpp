#include "runtime/spaces/map_source.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>

#include "runtime/spaces/free_directions.h"

namespace jrjc {
namespace {

std::string_view trim(std::string_view text) {
  const std::size_t first = text.find_first_not_of(" \t\r\n");
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(" \t\r\n;") + 1 - first);
}

std::size_t inner_rank(std::string_view base) {
  if (base == "matrix") return 2;
  return base.ends_with("vector") ? 1 : 0;
}

MapSlot read_draw(const JsonNode& draw) {
  const std::string_view text = trim(draw.string());
  const std::size_t tilde = text.find('~');
  const std::size_t open = text.find('(', tilde);
  const std::string_view declaration = trim(text.substr(0, tilde));
  const std::size_t name_start = declaration.find_last_of(" \t]") + 1;
  MapSlot slot{.name = std::string(declaration.substr(name_start)),
               .type = std::string(trim(declaration.substr(0, name_start)))};
  slot.base = slot.type.starts_with("vector[") ? "vector" : slot.type;
  if (open != std::string_view::npos && text.ends_with(')')) {
    slot.distribution = trim(text.substr(tilde + 1, open - tilde - 1));
    slot.arguments = trim(text.substr(open + 1, text.size() - open - 2));
  }
  if (!slot.is_draw() || slot.name.empty() ||
      (slot.base != "int" && slot.base != "real" && slot.base != "vector")) {
    draw.refuse(R"~(expected a draw such as "real u ~ normal(0, 1)", of the type int, real or vector[n])~");
  }
  return slot;
}

/// The text that reads a slot's entries of `slot_table`.
class SlotText {
 public:
  SlotText(const MapSlot& slot, std::string_view table, std::size_t& next) : slot_(&slot) {
    const auto entry = [&] { return fmt::format("{}[{}]", table, ++next); };
    offset_ = entry();
    for (std::size_t i = 0; i < slot.array_rank + inner_rank(slot.base); ++i) sizes_.push_back(entry());
    if (slot.base == "int") value_ = entry();
  }

  [[nodiscard]] std::string type() const {
    const std::span<const std::string> sizes(sizes_);
    std::string text;
    if (slot_->array_rank > 0)
      text = fmt::format("array[{}] ", fmt::join(sizes.first(slot_->array_rank), ", "));
    text += slot_->base;
    if (sizes.size() > slot_->array_rank)
      text += fmt::format("[{}]", fmt::join(sizes.subspan(slot_->array_rank), ", "));
    return text;
  }

  /// Declares the slot, with its values from the flat state.
  [[nodiscard]] std::string unpack() const {
    if (!value_.empty()) return fmt::format("  int {} = {};\n", slot_->name, value_);
    return fmt::format("  {} {};\n  {}{}{} = jrjc_state[{}];\n", type(), slot_->name, loops(), slot_->name,
                       subscripts(), position());
  }

  /// Declares the slot with the value of `expression`, and adds its weighted values to the sum.
  [[nodiscard]] std::string weigh(std::string_view expression) const {
    return fmt::format("  {0} jrjc_new_{1} = {2};\n  {3}jrjc_sum += jrjc_weight[{4}] * jrjc_new_{1}{5};\n",
                       type(), slot_->name, expression, loops(), position(), subscripts());
  }

 private:
  [[nodiscard]] std::string loops() const {
    std::string text;
    for (std::size_t i = 0; i < sizes_.size(); ++i)
      text += fmt::format("for (jrjc_i{} in 1:{}) ", i, sizes_[i]);
    return text;
  }

  [[nodiscard]] std::string subscripts() const {
    std::string text;
    for (std::size_t i = 0; i < sizes_.size(); ++i) text += fmt::format("{}jrjc_i{}", i == 0 ? "[" : ", ", i);
    return sizes_.empty() ? text : text + "]";
  }

  [[nodiscard]] std::string position() const {
    std::string text = offset_ + " + 1";
    std::string stride;
    for (std::size_t i = 0; i < sizes_.size(); ++i) {
      text += fmt::format(" + {}(jrjc_i{} - 1)", stride, i);
      stride += sizes_[i] + " * ";
    }
    return text;
  }

  const MapSlot* slot_;
  std::string offset_, value_;
  std::vector<std::string> sizes_;
};

/// A vector is drawn entry by entry from a distribution of scalars, and whole from any other.
constexpr std::string_view placing_functions = R"(
  vector jrjc_place(vector old, int i, real value) { vector[rows(old)] all = old; all[i] = value; return all; }
  vector jrjc_place(vector old, int i, array[] real values) { return to_vector(values); }
  vector jrjc_place(vector old, int i, vector values) { return values; }
)";

std::string heading(const MapPrelude& prelude, std::string_view functions, std::string_view tables) {
  const std::string included =
      prelude.functions.empty() ? "" : fmt::format("#include \"{}\"\n", prelude.functions);
  return fmt::format("functions {{\n{}{}}}\ndata {{\n{}{}}}\n", included, functions, prelude.data, tables);
}

std::string expression_for(const MapSlot& slot, const JsonNode& direction, std::span<const MapSlot> from) {
  const JsonNode* map = direction.find("map");
  if (const JsonNode* entry = map != nullptr ? map->find(slot.name) : nullptr) return entry->string();
  if (std::ranges::find(from, slot.name, &MapSlot::name) == from.end()) {
    direction.refuse(fmt::format(
        "the mapping is incomplete: \"map\" must give '{}', {}", slot.name,
        slot.is_draw() ? "which the opposite direction draws" : "a parameter of the destination"));
  }
  return slot.name;
}

}  // namespace

std::vector<MapSlot> read_slots(const JsonNode& direction, std::span<const Variable> parameters) {
  direction.allow_only({"draw", "let", "map"});
  std::vector<MapSlot> slots;
  for (const Variable& parameter : parameters) {
    const std::string base(plain_type(parameter));
    if (base.empty()) {
      direction.refuse(
          fmt::format("a map cannot move '{}' ({}): tuples, unit vectors and sum-to-zero matrices "
                      "are not supported",
                      parameter.name, parameter.location));
    }
    slots.push_back({parameter.name, base, parameter.shape.size() - inner_rank(base)});
  }
  if (const JsonNode* draws = direction.find("draw")) {
    for (const JsonNode& draw : draws->elements()) slots.push_back(read_draw(draw));
  }
  return slots;
}

std::vector<std::int64_t> slot_table(std::span<const Variable> variables) {
  std::vector<std::int64_t> table{0};
  for (const Variable& variable : variables) {
    table.push_back(table[0]);
    table.insert(table.end(), variable.shape.begin(), variable.shape.end());
    if (variable.is_integer) table.push_back(0);
    table[0] += static_cast<std::int64_t>(variable.size);
  }
  return table;
}

std::string drawing_program(const MapPrelude& prelude, std::span<const MapSlot> from) {
  std::string body;
  std::size_t entries = 1;
  for (const MapSlot& slot : from) {
    const std::string draw = fmt::format("{}_rng({})", slot.distribution, slot.arguments);
    if (!slot.is_draw()) {
      body += SlotText(slot, "jrjc_from", entries).unpack();
    } else if (slot.base == "vector") {
      body += fmt::format("  {0} {1};\n  for (jrjc_i in 1:rows({1})) {1} = jrjc_place({1}, jrjc_i, {2});\n",
                          slot.type, slot.name, draw);
    } else {
      body += fmt::format("  {} {} = {};\n", slot.type, slot.name, draw);
    }
  }
  return heading(prelude, placing_functions, fmt::format("  array[{}] int jrjc_from;\n", entries)) +
         fmt::format("parameters {{\n  vector[jrjc_from[1]] jrjc_state;\n}}\ngenerated quantities {{\n{}}}\n",
                     body);
}

std::string mapping_program(const MapPrelude& prelude, const JsonNode& direction,
                            std::span<const MapSlot> from, std::span<const MapSlot> to) {
  std::string body;
  std::size_t from_entries = 1;
  for (const MapSlot& slot : from) {
    body += SlotText(slot, "jrjc_from", from_entries).unpack();
    if (!slot.is_draw()) continue;
    body += fmt::format("  jrjc_sum += jrjc_weight[jrjc_to[1] + 1] * {}_{}({}{}{});\n", slot.distribution,
                        slot.base == "int" ? "lpmf" : "lpdf", slot.name, slot.arguments.empty() ? "" : " | ",
                        slot.arguments);
  }
  if (const JsonNode* statements = direction.find("let")) {
    for (const JsonNode& statement : statements->elements()) {
      body += fmt::format("  {};\n", trim(statement.string()));
    }
  }
  const JsonNode* map = direction.find("map");
  for (const JsonNode& entry : map != nullptr ? std::span(map->members()) : std::span<const JsonNode>()) {
    if (std::ranges::find(to, entry.key, &MapSlot::name) == to.end()) {
      entry.refuse("neither a parameter of the destination nor a draw of the opposite direction");
    }
  }
  std::size_t to_entries = 1;
  for (const MapSlot& slot : to)
    body += SlotText(slot, "jrjc_to", to_entries).weigh(expression_for(slot, direction, from));
  return heading(prelude, "",
                 fmt::format("  array[{}] int jrjc_from;\n  array[{}] int jrjc_to;\n", from_entries,
                             to_entries)) +
         fmt::format(
             "parameters {{\n  vector[jrjc_from[1]] jrjc_state;\n  vector[jrjc_to[1] + 1] jrjc_weight;\n}}\n"
             "transformed parameters {{\n  real jrjc_sum = 0;\n  {{\n{}  }}\n}}\nmodel {{\n  target += "
             "jrjc_sum;\n}}\n",
             body);
}

}  // namespace jrjc
