// Checkpoints of format 1 identify a map by a digest of it spelled out as Stan programs, taken together with
// its file of functions. Neither part can be verified without the other, so the spelling is part of that
// format. It is only ever hashed, and not a byte of it may change.

#include "compiler/maps/stored_identity.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>

#include "support/digest.h"

namespace jrjc::maps {
namespace {

std::string_view trim(std::string_view text) {
  const std::size_t first = text.find_first_not_of(" \t\r\n");
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(" \t\r\n;") + 1 - first);
}

struct DrawSpelling {
  std::string_view type, distribution, arguments;
};

DrawSpelling spell_draw(const Slot& slot) {
  const std::string_view text = trim(slot.draw_text);
  const std::size_t tilde = text.find('~');
  const std::size_t open = text.find('(', tilde);
  const std::string_view declaration = trim(text.substr(0, tilde));
  return {trim(declaration.substr(0, declaration.find_last_of(" \t]") + 1)),
          trim(text.substr(tilde + 1, open - tilde - 1)),
          trim(text.substr(open + 1, text.size() - open - 2))};
}

struct SlotSpelling {
  std::string type, loops, subscripts, position, int_value;
};

/// `entries` counts the entries of `table` that slots have taken.
SlotSpelling spell_slot(const Slot& slot, std::string_view table, int& entries) {
  const auto entry = [&] { return fmt::format("{}[{}]", table, ++entries); };
  SlotSpelling text{.position = entry() + " + 1"};
  std::vector<std::string> sizes, indices;
  std::string stride;
  for (int axis = 0; axis < rank(slot.type); ++axis) {
    const std::string& size = sizes.emplace_back(entry());
    const std::string& index = indices.emplace_back(fmt::format("jrjc_i{}", axis));
    text.loops += fmt::format("for ({} in 1:{}) ", index, size);
    text.position += fmt::format(" + {}({} - 1)", stride, index);
    stride += size + " * ";
  }
  const auto list = [](std::span<const std::string> items) {
    return items.empty() ? "" : fmt::format("[{}]", fmt::join(items, ", "));
  };
  const auto depth = static_cast<std::size_t>(slot.type.array_depth);
  if (depth > 0) text.type = "array" + list(std::span(sizes).first(depth)) + " ";
  text.type += to_string(Type{slot.type.base}) + list(std::span(sizes).subspan(depth));
  text.subscripts = list(indices);
  if (is_discrete(slot.type)) text.int_value = entry();
  return text;
}

std::string spell_source(const Slot& slot, int& entries) {
  const SlotSpelling text = spell_slot(slot, "jrjc_from", entries);
  if (is_discrete(slot.type)) return fmt::format("  int {} = {};\n", slot.name, text.int_value);
  return fmt::format("  {0} {1};\n  {2}{1}{3} = jrjc_state[{4}];\n", text.type, slot.name, text.loops,
                     text.subscripts, text.position);
}

std::string spell_heading(const Definition& definition, std::string_view functions, int entries) {
  std::string text = "functions {\n";
  if (!definition.functions_path.empty()) text += fmt::format("#include \"{}\"\n", definition.functions_path);
  text += fmt::format("{}}}\ndata {{\n", functions);
  for (const std::string& name : definition.member_variables) text += fmt::format("  int {};\n", name);
  for (const syntax::Fragment& data : definition.data)
    text += fmt::format("  {}{}\n", data.text, data.text.ends_with(';') ? "" : ";");
  return text + fmt::format("  array[{}] int jrjc_from;\n", entries);
}

std::string spell_draws(const Definition& definition) {
  std::string body;
  int entries = 1;
  for (const Slot& slot : definition.source) {
    if (!slot.draw) {
      body += spell_source(slot, entries);
      continue;
    }
    const auto [type, distribution, arguments] = spell_draw(slot);
    const std::string call = fmt::format("{}_rng({})", distribution, arguments);
    body +=
        slot.type.is_scalar()
            ? fmt::format("  {} {} = {};\n", type, slot.name, call)
            : fmt::format("  {0} {1};\n  for (jrjc_i in 1:rows({1})) {1} = jrjc_place({1}, jrjc_i, {2});\n",
                          type, slot.name, call);
  }
  constexpr std::string_view functions = R"(
  vector jrjc_place(vector old, int i, real value) { vector[rows(old)] all = old; all[i] = value; return all; }
  vector jrjc_place(vector old, int i, array[] real values) { return to_vector(values); }
  vector jrjc_place(vector old, int i, vector values) { return values; }
)";
  return spell_heading(definition, functions, entries) +
         "}\nparameters {\n  vector[jrjc_from[1]] jrjc_state;\n}\ngenerated quantities {\n" + body + "}\n";
}

std::string spell_map(const Definition& definition) {
  std::string body;
  int from_entries = 1;
  for (const Slot& slot : definition.source) {
    body += spell_source(slot, from_entries);
    if (!slot.draw) continue;
    const auto [type, distribution, arguments] = spell_draw(slot);
    body += fmt::format("  jrjc_sum += jrjc_weight[jrjc_to[1] + 1] * {}_{}({}{}{});\n", distribution,
                        is_discrete(slot.type) ? "lpmf" : "lpdf", slot.name, arguments.empty() ? "" : " | ",
                        arguments);
  }
  for (const syntax::Fragment& statement : definition.statements)
    body += fmt::format("  {};\n", trim(statement.text));
  int to_entries = 1;
  for (const Slot& slot : definition.destination) {
    const SlotSpelling text = spell_slot(slot, "jrjc_to", to_entries);
    const auto given = definition.values.find(slot.name);
    body +=
        fmt::format("  {0} jrjc_new_{1} = {2};\n  {3}jrjc_sum += jrjc_weight[{4}] * jrjc_new_{1}{5};\n",
                    text.type, slot.name, given != definition.values.end() ? given->second.text : slot.name,
                    text.loops, text.position, text.subscripts);
  }
  return spell_heading(definition, "", from_entries) + fmt::format("  array[{}] int jrjc_to;\n", to_entries) +
         "}\nparameters {\n  vector[jrjc_from[1]] jrjc_state;\n  vector[jrjc_to[1] + 1] jrjc_weight;\n}\n"
         "transformed parameters {\n  real jrjc_sum = 0;\n  {\n" +
         body + "  }\n}\nmodel {\n  target += jrjc_sum;\n}\n";
}

}  // namespace

std::vector<std::string> stored_identity(const Definition& definition, const CheckedMap& map) {
  std::vector texts{spell_map(definition)};
  if (!map.draws.empty()) texts.push_back(spell_draws(definition));
  // Version 0.1.0 left such a parameter out of the Jacobian, so its chains had another target and must not go
  // on.
  if (std::ranges::any_of(definition.destination, [&](const Slot& slot) {
        return !slot.draw && !definition.values.contains(slot.name) && map.assigns(slot.name);
      }))
    texts.front() += "assigned";
  for (std::string& text : texts) {
    Digest digest;
    digest.add(sha256(text));
    for (const auto& source : map.program->sources()) digest.add(sha256(source->text));
    for (const ast::Function& function : map.program->tree().functions) {
      if (function.host) digest.add(sha256(function.host->revision));
    }
    text = digest.text();
  }
  return texts;
}

}  // namespace jrjc::maps
