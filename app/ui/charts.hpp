// Charts of times, with ticks and units on their axes.
#pragma once

#include <array>
#include <optional>

#include "ui/widgets.hpp"

namespace inkvis::ui {

inline constexpr ImU32 kPartColours[] = {hex(0x56627a), hex(0xf0a64a), hex(0x4f8fd9)};

/// One row of `time_bars`. Times are in ms.
struct TimeBar {
  std::string_view name;
  ImU32 colour = kText;
  std::string help;
  bool is_chosen = false;
  /// Shown in place of the bar, unless it is empty.
  std::string_view failure;
  ImU32 failure_colour = kMuted;
  std::array<double, 3> parts{};
  double time = 0;
  Range spread;
  bool leads = false;
  /// Its difference from the leader is within the spread.
  bool ties = false;
};

/// Returns the row that was clicked.
std::optional<size_t> time_bars(const std::vector<TimeBar>& bars);

/// A plot with room for its axes' labels.
struct Chart : Plot {
  Chart(const char* id, float height);

  /// Marks the horizontal axis, which spans `range`. `unit` stands at its end.
  void mark_across(Range range, std::string_view unit) const;
  /// The same for the vertical one, with the unit after each number.
  void mark_up(const std::vector<double>& ticks, const std::function<double(double)>& share_of,
               std::string_view unit) const;
};

/// Times at even steps. Zeros are gaps.
struct TimeLine {
  std::vector<double> times;
  ImU32 colour = kText;
  bool is_chosen = false;
};

/// On a log scale. `steps` is the number of places across.
void draw_time_lines(const Chart& chart, const std::vector<TimeLine>& lines, size_t steps);

}  // namespace inkvis::ui
