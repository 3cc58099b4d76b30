#pragma once

// Plots as inline SVG. Coordinates are whole half-pixels, which keeps the paths short.

#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace jrjc::report {

struct Axis {
  double low = std::numeric_limits<double>::infinity();
  double high = -std::numeric_limits<double>::infinity();
  /// Whether ticks fall on whole numbers only.
  bool whole = false;
  bool ticks = true;

  void include(double value);
};

struct Spot {
  int x = 0;
  int y = 0;
};

/// The `d` attribute of an SVG path.
class Outline {
 public:
  void move(Spot to);
  /// Moves, if nothing has been drawn yet.
  void line(Spot to);
  void dot(Spot at);
  void box(Spot corner, Spot opposite);

  [[nodiscard]] const std::string& data() const { return data_; }

 private:
  void step(char command, Spot to);

  std::string data_;
  Spot at_;
  char last_command_ = '\0';
};

struct ChartSize {
  int width, height;
};

/// The two plots of a card, and one as wide as the page.
inline constexpr ChartSize wide_chart{1120, 230}, narrow_chart{560, 230}, page_chart{2160, 440};

class Chart {
 public:
  /// `description` is for those who cannot see it.
  Chart(ChartSize size, Axis x, Axis y, std::string_view description);

  /// What lies beyond the axes is put at their ends.
  [[nodiscard]] Spot spot(double x, double y) const;
  /// `classes` are those of the style sheet.
  void draw(const Outline& outline, std::string_view classes);
  void write(Spot at, std::string_view text, std::string_view classes = "");

  [[nodiscard]] std::string svg() const { return svg_ + "</svg>"; }

 private:
  Axis x_, y_;
  Spot top_left_, bottom_right_;
  std::string svg_;
};

struct TracePoint {
  /// From 0.
  std::int64_t draw;
  double value;
};

/// A line for each chain, or dots where the values are not `joined`.
std::string trace_chart(std::span<const std::vector<TracePoint>> chains, const Axis& draws,
                        const Axis& values, bool joined, std::string_view description);

}  // namespace jrjc::report
