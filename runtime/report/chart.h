#pragma once

// Plots as inline SVG. They stretch to the width that they are given, while their text keeps its size.
// Coordinates are whole numbers, about two to a pixel on a wide screen, which keeps the paths short.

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
  /// Whether the coordinates are the decimal logarithms of what the ticks say.
  bool logarithmic = false;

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
  /// In pixels: the least width that it is shown at, in which its labels must fit.
  int least_width;
};

struct Tick {
  double value;
  std::string label;
};

/// At round values, as many as can be read along an axis of that many pixels.
std::vector<Tick> horizontal_ticks(const Axis& axis, int pixels);
/// An axis with no extent, or too little for a double to divide, gets some.
Axis widened(Axis axis);

/// The two plots of a card, and one as wide as the page.
inline constexpr ChartSize wide_chart{1000, 190, 280}, narrow_chart{500, 190, 160},
    page_chart{2000, 400, 280};

class Chart {
 public:
  /// `description` is for those who cannot see it.
  Chart(ChartSize size, Axis x, Axis y, std::string_view description);
  /// With these ticks along the bottom and the side, in place of those at round values.
  Chart(ChartSize size, Axis x, Axis y, std::string_view description, std::span<const Tick> bottom,
        std::span<const Tick> side);

  /// What lies beyond the axes is put at their ends.
  [[nodiscard]] Spot spot(double x, double y) const;
  /// `classes` are those of the style sheet.
  void draw(const Outline& outline, std::string_view classes);
  void write(Spot at, std::string_view text, std::string_view classes = "");

  [[nodiscard]] std::string svg() const;

 private:
  ChartSize size_;
  Axis x_, y_;
  std::string opening_, paths_, texts_;
};

/// At round values, for a chart of that size.
std::vector<Tick> vertical_ticks(const Axis& axis, ChartSize size);

struct TracePoint {
  /// From 0.
  std::int64_t draw;
  double value;
};

/// A line for each chain, or dots where the values are not `joined`.
std::string trace_chart(std::span<const std::vector<TracePoint>> chains, const Axis& draws,
                        const Axis& values, bool joined, std::string_view description);

}  // namespace jrjc::report
