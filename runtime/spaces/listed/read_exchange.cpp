#include "runtime/spaces/listed/read_exchange.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>

#include "support/names.h"

namespace jrjc {
namespace {

/// A parameter's unconstrained coordinates. A tuple is one parameter.
struct Block {
  std::string name;
  std::size_t offset = 0;
  std::size_t count = 0;
  bool claimed = false;
};

/// One model's parameters, each of which the transition must claim once.
class Ledger {
 public:
  explicit Ledger(const BoundModel& model) : model_(model.name) {
    for (const Variable& parameter : model.parameters) {
      const std::string name =
          model.program ? parameter.name.substr(0, parameter.name.find('.')) : parameter.name;
      if (blocks_.empty() || blocks_.back().name != name)
        blocks_.push_back({name, parameter.coordinate_offset});
      blocks_.back().count += parameter.coordinate_count;
    }
  }

  Block* find(const std::string& name) {
    const auto found = std::ranges::find(blocks_, name, &Block::name);
    return found == blocks_.end() ? nullptr : &*found;
  }

  const Block& claim(const std::string& name, const JsonNode& node) {
    Block* block = find(name);
    if (block == nullptr)
      node.refuse(fmt::format("model '{}' has no parameter '{}'", model_, printable(name)));
    if (block->claimed)
      node.refuse(fmt::format("parameter '{}' of model '{}' is mapped twice", name, model_));
    block->claimed = true;
    return *block;
  }

  [[nodiscard]] std::vector<std::string> unclaimed() const {
    std::vector<std::string> names;
    for (const Block& block : blocks_) {
      if (!block.claimed) names.push_back(block.name);
    }
    return names;
  }

  void require_all_claimed(const JsonNode& node, std::string_view fields) const {
    if (unclaimed().empty()) return;
    node.refuse(fmt::format("the mapping is incomplete: {} must cover {} of model '{}'", fields,
                            fmt::join(unclaimed(), ", "), model_));
  }

 private:
  std::string model_;
  std::vector<Block> blocks_;
};

void copy(const Block& source, const Block& destination, const JsonNode& node, Exchange& exchange) {
  if (source.count != destination.count) {
    node.refuse(fmt::format("cannot copy '{}', with {} unconstrained coordinates, to '{}', with {}",
                            source.name, source.count, destination.name, destination.count));
  }
  for (std::size_t i = 0; i < source.count; ++i)
    exchange.copies.emplace_back(source.offset + i, destination.offset + i);
}

/// One number for all coordinates, or a list with one for each.
double number_for(const JsonNode& node, std::size_t coordinate, const Block& block) {
  if (node.kind != JsonNode::Kind::Array) return node.number();
  if (node.children.size() != block.count) {
    node.refuse(fmt::format("has {} values, but '{}' has {} unconstrained coordinates", node.children.size(),
                            block.name, block.count));
  }
  return node.children[coordinate].number();
}

void learn(const Block& block, Exchange::End& end) {
  for (std::size_t i = 0; i < block.count; ++i) end.learned.push_back(block.offset + i);
}

void read_births(const JsonNode& births, bool jdistlib, Ledger& ledger, Exchange::End& end) {
  for (const JsonNode& birth : births.members()) {
    const Block& block = ledger.claim(birth.key, birth);
    const JsonNode& proposal = birth.at("proposal");
    if (proposal.string() == "auto" && !jdistlib) {
      birth.allow_only({"proposal"});
      learn(block, end);
      continue;
    }
    if (proposal.string() != "normal") {
      proposal.refuse(jdistlib ? R"(expected "normal"; "auto" needs the schema "jrjc.rj/1")"
                               : R"(expected "normal" or "auto")");
    }
    birth.allow_only({"proposal", "mean", "sd"});
    for (std::size_t i = 0; i < block.count; ++i) {
      end.normal.push_back(
          {block.offset + i, number_for(birth.at("mean"), i, block), number_for(birth.at("sd"), i, block)});
      if (end.normal.back().sd <= 0) birth.at("sd").refuse("must be positive");
    }
  }
}

void check_fields(const JsonNode& transition, bool is_swap, bool jdistlib) {
  if (is_swap) {
    transition.allow_only({"type", "from", "to", "copy", "drop", "add", "space"});
  } else {
    transition.allow_only({"type", "from", "to", "copy", "add", "space"});
  }
  if (jdistlib) {
    for (const char* field : {"copy", "add", "space"}) static_cast<void>(transition.at(field));
  }
  if (const JsonNode* space = transition.find("space");
      space != nullptr && space->string() != "unconstrained") {
    space->refuse(
        R"(expected "unconstrained"; a transition of the type "map" works on the constrained scale)");
  }
}

}  // namespace

Exchange read_exchange(const JsonNode& transition, const BoundModel& from, const BoundModel& to,
                       TargetSpec::Schema schema) {
  const bool jdistlib = schema == TargetSpec::Schema::Jdistlib;
  const bool is_swap = transition.at("type").string() == "swap";
  check_fields(transition, is_swap, jdistlib);

  Exchange exchange{.from = {from.dimension}, .to = {to.dimension}};
  Ledger source(from);
  Ledger destination(to);
  const JsonNode* copies = transition.find("copy");
  const JsonNode* drops = transition.find("drop");
  const JsonNode* adds = transition.find("add");
  if (drops != nullptr) read_births(*drops, jdistlib, source, exchange.from);
  if (adds != nullptr) read_births(*adds, jdistlib, destination, exchange.to);

  for (const JsonNode& entry :
       copies != nullptr ? std::span(copies->members()) : std::span<const JsonNode>()) {
    const Block& copied = source.claim(entry.key, entry);
    copy(copied, destination.claim(entry.string(), entry), entry, exchange);
    if (jdistlib && entry.string() != entry.key) entry.refuse(R"(renaming needs the schema "jrjc.rj/1")");
  }
  for (const std::string& name : source.unclaimed()) {
    const Block* namesake = destination.find(name);
    if (copies == nullptr && namesake != nullptr && !namesake->claimed) {
      copy(source.claim(name, transition), destination.claim(name, transition), transition, exchange);
    } else if (is_swap && drops == nullptr) {
      learn(source.claim(name, transition), exchange.from);
    }
  }
  for (const std::string& name : destination.unclaimed()) {
    if (adds == nullptr) learn(destination.claim(name, transition), exchange.to);
  }
  source.require_all_claimed(transition, is_swap ? R"("copy" and "drop")" : R"("copy")");
  destination.require_all_claimed(transition, R"("copy" and "add")");
  if (jdistlib && adds != nullptr && adds->children.empty()) adds->refuse("nothing is added");
  return exchange;
}

}  // namespace jrjc
