#include "compiler/rows/collapse.h"

#include <algorithm>
#include <map>

#include "compiler/ir/copy.h"
#include "compiler/rows/grouping.h"
#include "compiler/rows/moments.h"
#include "compiler/rows/roles.h"
#include "compiler/rows/settings.h"

namespace jrjc::rows {
namespace {

using ir::Kind;
using ir::Value;

/// New rows that share their keys with the old row `like`, and share `weight` equally. They stand for `count`
/// old rows.
struct Block {
  std::int32_t like;
  double weight;
  double count;
  std::vector<double> points;
};

struct Table {
  std::vector<Block> blocks;
  /// The rows in each block.
  std::size_t depth = 1;

  [[nodiscard]] std::size_t rows() const { return blocks.size() * depth; }
};

/// A group, and its moments.
using Summary = std::pair<Block, Moments>;
using Stratum = std::vector<Summary*>;

class Collapse {
 public:
  Collapse(Rows rows, Roles roles)
      : rows_(std::move(rows)),
        roles_(std::move(roles.columns)),
        is_weighted_(std::move(roles.is_weighted)),
        strata_(std::move(roles.strata)),
        coordinates_(roles_.size()) {
    for (const Role role : {Role::Quadratic, Role::Pooled, Role::Linear}) {
      for (std::size_t column = 0; column < roles_.size(); ++column) {
        if (roles_[column] != role) continue;
        coordinates_[column] = dimension_;
        dimension_ += static_cast<std::size_t>(rows_.columns[column].width);
      }
      if (role == Role::Quadratic) first_pooled_ = dimension_;
      if (role == Role::Pooled) quadratic_ = dimension_;
    }
  }

  /// Makes the new rows. Returns their share of the old over the useful share, which is under 1 if they are
  /// worth having.
  double plan() {
    std::vector<const Column*> keys;
    for (const Kind kind : {Kind::Int, Kind::Real}) {
      for (std::size_t column = 0; column < roles_.size(); ++column) {
        if (roles_[column] == Role::Key && rows_.columns[column].kind == kind)
          keys.push_back(&rows_.columns[column]);
      }
    }
    const bool has_indices =
        std::ranges::any_of(keys, [](const Column* key) { return key->offsets.empty(); });
    const auto count = static_cast<double>(rows_.count);
    const double useful =
        count * (has_indices ? collapse_settings.useful_share_with_indices : collapse_settings.useful_share);
    if (count * static_cast<double>(quadratic_ * quadratic_) > collapse_settings.most_work) return 1;

    std::vector<Group> groups = group_rows(rows_, keys, static_cast<std::size_t>(useful));
    std::size_t at_most = 0;
    for (const Group& group : groups)
      at_most += std::min(group.size(), (may_pool(groups.size()) ? first_pooled_ : quadratic_) + 1);
    if (groups.empty() || static_cast<double>(at_most) >= useful) return 1;
    summarize(with_weightless_apart(std::move(groups)));
    return static_cast<double>(groups_.rows() + pool_.rows()) / useful;
  }

  /// `nest` are the loops of the rows.
  void emit(ir::Builder& b, ir::BoundData& data, const std::vector<Value>& nest) {
    std::optional<Rows> second;
    if (!pool_.blocks.empty()) {
      std::unordered_map<Value, Value> renamed;
      ir::copy_of(b.function, nest.front(), {}, renamed);
      std::vector<Value> copies;
      copies.reserve(nest.size());
      for (const Value loop : nest) copies.push_back(renamed.at(loop));
      second = Rows::find(b.module, b.function, data, copies);
    }
    emit(b, data, rows_, groups_);
    if (second) emit(b, data, *second, pool_);
  }

 private:
  void emit(ir::Builder& b, ir::BoundData& data, Rows& rows, const Table& table) const {
    std::vector<Value> tables(roles_.size());
    for (std::size_t column = 0; column < roles_.size(); ++column) {
      if (!is_weight(column))
        tables[column] = add_table(b, data, rows.columns[column].kind, "collapsed", bits_of(table, column));
    }
    const auto shares_of = [&](double Block::* total, const char* name) {
      std::vector<std::int64_t> shares;
      shares.reserve(table.blocks.size());
      for (const Block& block : table.blocks)
        shares.push_back(std::bit_cast<std::int64_t>(block.*total / static_cast<double>(table.depth)));
      return add_table(b, data, Kind::Real, name, shares);
    };
    const Value weights = shares_of(&Block::weight, "weights");
    const Value counts = std::count(is_weighted_.begin(), is_weighted_.end(), false) > 0
                             ? shares_of(&Block::count, "counts")
                             : weights;

    const Value block_count = b.integer(std::ssize(table.blocks));
    const Value depth = b.integer(static_cast<std::int64_t>(table.depth));
    b.loop(block_count, [&](Value block) {
      const Value weight = b.load(weights, block);
      const Value count = b.load(counts, block);
      b.loop(depth, [&](Value point) {
        weigh_sums(b, rows, weight, count);
        rows.emit(b, [&](ir::Builder& at, std::size_t column, Value element) {
          if (is_weight(column)) return at.real(1);
          if (roles_[column] != Role::Key) element = at.add(at.multiply(element, depth), point);
          return at.load(tables[column], at.add(at.multiply(element, block_count), block));
        });
      });
    });
  }

  [[nodiscard]] bool may_pool(std::size_t groups) const {
    return first_pooled_ < quadratic_ && groups >= collapse_settings.fewest_pooled_groups;
  }

  [[nodiscard]] bool is_weight(std::size_t column) const { return roles_[column] >= Role::Weight; }

  /// Returns the row's weight.
  double read(std::int32_t row, std::vector<double>& point) const {
    double weight = 1;
    for (std::size_t index = 0; index < roles_.size(); ++index) {
      const Column& column = rows_.columns[index];
      if (is_weight(index)) {
        const double factor = rows_.real_at(column, row);
        weight *= roles_[index] == Role::Weight ? factor : factor * factor;
      } else if (roles_[index] != Role::Key) {
        for (std::int64_t element = 0; element < column.width; ++element)
          point[coordinates_[index] + static_cast<std::size_t>(element)] =
              rows_.real_at(column, row, element);
      }
    }
    return weight;
  }

  /// Rows of no weight are groups of their own, since zero times an infinite term must still reject the
  /// point.
  [[nodiscard]] std::vector<Group> with_weightless_apart(std::vector<Group> groups) const {
    if (std::ranges::none_of(roles_, [](Role role) { return role >= Role::Weight; })) return groups;
    std::vector<double> point(dimension_);
    for (std::size_t index = groups.size(); index-- > 0;) {
      Group& group = groups[index];
      const auto weightless = std::stable_partition(group.begin(), group.end(),
                                                    [&](std::int32_t row) { return read(row, point) > 0; });
      if (weightless == group.begin() || weightless == group.end()) continue;
      Group apart(weightless, group.end());
      group.erase(weightless, group.end());
      groups.push_back(std::move(apart));
    }
    return groups;
  }

  void summarize(const std::vector<Group>& groups) {
    std::vector<Summary> summaries;
    std::vector<Block> unmerged;
    std::vector<double> point(dimension_);
    for (const Group& group : groups) {
      const bool has_weight = read(group[0], point) > 0;
      Moments moments(dimension_, quadratic_);
      for (const std::int32_t row : group) {
        const double weight = read(row, point);
        moments.add(point, has_weight ? weight : 1);
      }
      if (moments.survives_rounding()) {
        const Block whole{group[0], has_weight ? moments.weight() : 0, static_cast<double>(group.size()), {}};
        summaries.emplace_back(whole, std::move(moments));
        continue;
      }
      for (const std::int32_t row : group) {
        const double weight = read(row, point);
        unmerged.push_back({row, weight, 1, point});
      }
    }
    std::vector<Summary> pools;
    if (may_pool(summaries.size())) {
      for (const auto& [keys, stratum] : by_stratum(summaries)) {
        if (may_pool(stratum.size())) pool(stratum, pools);
      }
    }
    if (!pools.empty()) pool_ = make_table(pools, {});
    groups_ = make_table(summaries, unmerged);
  }

  /// Those that have weight.
  [[nodiscard]] std::map<std::vector<std::int64_t>, Stratum> by_stratum(
      std::vector<Summary>& summaries) const {
    std::map<std::vector<std::int64_t>, Stratum> strata;
    for (Summary& summary : summaries) {
      std::vector<std::int64_t> keys;
      for (const std::size_t index : strata_) {
        for (std::int64_t element = 0; element < rows_.columns[index].width; ++element)
          keys.push_back(rows_.at(rows_.columns[index], summary.first.like, element));
      }
      if (summary.first.weight > 0) strata[keys].push_back(&summary);
    }
    return strata;
  }

  /// The scatter in the pooled columns adds the same to the sums whichever group of a stratum has it. So half
  /// of the heaviest group takes that of all, and the others need fewer rows.
  void pool(const Stratum& stratum, std::vector<Summary>& pools) const {
    auto& [host, host_moments] =
        **std::ranges::max_element(stratum, {}, [](const Summary* summary) { return summary->first.weight; });
    Moments pooled = host_moments.half_at_mean();
    for (const Summary* summary : stratum) pooled.take_scatter(summary->second, first_pooled_);
    if (pooled.fewest_points() == 1 || !pooled.survives_rounding()) return;
    for (Summary* summary : stratum) summary->second.drop_scatter(first_pooled_);
    host_moments.halve_weight();
    host.weight /= 2;
    host.count /= 2;
    pools.emplace_back(host, std::move(pooled));
  }

  [[nodiscard]] Table make_table(const std::vector<Summary>& summaries,
                                 const std::vector<Block>& unmerged) const {
    Table table;
    std::size_t& depth = table.depth;
    std::size_t fewest = unmerged.size();
    for (const auto& [whole, moments] : summaries) {
      fewest += moments.fewest_points();
      depth = std::max(depth, moments.fewest_points());
    }
    const std::size_t blocks = summaries.size() + unmerged.size();
    if (static_cast<double>(blocks * depth) > collapse_settings.most_padding * static_cast<double>(fewest))
      depth = 1;
    if (const std::size_t width = collapse_settings.vector_rows; blocks == 1 && depth > width / 2)
      depth = (depth + width - 1) / width * width;
    for (const auto& [whole, moments] : summaries) {
      const std::size_t count = std::max(depth, moments.fewest_points());
      const std::vector<double> points = moments.points(count);
      const std::size_t parts = count / depth;
      for (std::size_t part = 0; part < parts; ++part) {
        const auto own = std::span(points).subspan(part * dimension_, depth * dimension_);
        table.blocks.push_back({whole.like,
                                whole.weight / static_cast<double>(parts),
                                whole.count / static_cast<double>(parts),
                                {own.begin(), own.end()}});
      }
    }
    for (const Block& row : unmerged) {
      Block& block = table.blocks.emplace_back(Block{row.like, row.weight, 1, {}});
      for (std::size_t copy = 0; copy < depth; ++copy)
        block.points.insert(block.points.end(), row.points.begin(), row.points.end());
    }
    return table;
  }

  /// By element, then by point unless it is a key, then by block.
  [[nodiscard]] std::vector<std::int64_t> bits_of(const Table& table, std::size_t index) const {
    const Column& column = rows_.columns[index];
    const bool is_key = roles_[index] == Role::Key;
    std::vector<std::int64_t> bits;
    for (std::int64_t element = 0; element < column.width; ++element) {
      for (std::size_t point = 0; point < (is_key ? 1 : table.depth); ++point) {
        const std::size_t position =
            point * dimension_ + coordinates_[index] + static_cast<std::size_t>(element);
        for (const Block& block : table.blocks)
          bits.push_back(is_key ? rows_.at(column, block.like, element)
                                : std::bit_cast<std::int64_t>(block.points[position]));
      }
    }
    return bits;
  }

  void weigh_sums(ir::Builder& b, Rows& rows, Value weight, Value count) const {
    ir::Insertions insertions;
    for (std::size_t index = 0; index < rows.sums.size(); ++index) {
      const Value sum = rows.sums[index];
      Value& term = b.function[sum].operands.back();
      term = ir::Builder(b.module, b.function, insertions.before(sum))
                 .multiply(term, is_weighted_[index] ? weight : count);
    }
    insertions.apply(b.function, rows.formula);
  }

  Rows rows_;
  std::vector<Role> roles_;
  std::vector<bool> is_weighted_;
  std::vector<std::size_t> strata_;
  /// Where each linear or quadratic column starts within a point. The quadratic ones come first, then the
  /// pooled.
  std::vector<std::size_t> coordinates_;
  std::size_t dimension_ = 0;
  std::size_t first_pooled_ = 0;
  /// The coordinates of the quadratic and the pooled columns.
  std::size_t quadratic_ = 0;

  Table groups_, pool_;
};

}  // namespace

void collapse_rows(ir::Module& module, ir::Function& function, ir::BoundData& data) {
  rewrite_loops(module, function, [&](ir::Builder& builder, Value loop) {
    // The rows may be the loop's iterations, or those of a nest that it begins.
    std::optional<Collapse> best;
    std::vector<Value> best_nest;
    double least = 1;
    for (std::vector<Value> nest = {loop};;) {
      std::optional<Rows> rows = Rows::find(module, function, data, nest);
      if (!rows) break;
      if (rows->count >= collapse_settings.fewest_rows && !rows->sums.empty()) {
        const auto consider = [&](Roles roles) {
          Collapse candidate(*rows, std::move(roles));
          if (const double share = candidate.plan(); share < least) {
            least = share;
            best = std::move(candidate);
            best_nest = nest;
          }
        };
        const Roles roles = find_roles(function, *rows);
        consider(roles);
        if (auto stratified = with_strata(function, *rows, roles)) consider(*std::move(stratified));
      }
      const ir::Block& body = function[nest.back()].blocks[0];
      const auto inner =
          std::ranges::find_if(body, [&](Value value) { return function[value].op == ir::Op::For; });
      if (inner == body.end()) break;
      nest.push_back(*inner);
    }
    if (best) best->emit(builder, data, best_nest);
    return best.has_value();
  });
}

}  // namespace jrjc::rows
