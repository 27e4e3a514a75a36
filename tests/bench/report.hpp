// A benchmark's results: printed as aligned tables while it runs, and kept for a JSON file.
#pragma once

#include <cmath>
#include <cstdio>
#include <fstream>
#include <iomanip>
#include <sstream>
#include <string>
#include <variant>
#include <vector>

#include "inkvis/backend/backend.hpp"
#include "inkvis/core/error.hpp"
#include "inkvis/core/stopwatch.hpp"

namespace inkvis::bench {

inline constexpr int kRepeats = 11;

/// The median of `time()` in milliseconds, after one run to warm up.
template <class Time>
double median_of(Time time, int repeats = kRepeats) {
  time();
  std::vector<double> times(repeats);
  for (double& milliseconds : times) milliseconds = time();
  return median(times);
}

template <class Work>
double time_on(Backend& backend, Work work) {
  return median_of([&] { return backend.milliseconds(work); });
}

inline double geometric_mean(const std::vector<double>& values) {
  double logs = 0;
  for (const double value : values) logs += std::log(value);
  return std::exp(logs / static_cast<double>(values.size()));
}

inline void require(bool holds, const std::string& what) {
  if (!holds) throw Error("wrong result: " + what);
}

/// Needs no JSON library, so that the kernels' benchmarks build with CUDA alone.
class Report {
 public:
  struct Cell {
    std::string column;
    std::variant<std::string, uint64_t, double> value;
  };

  void section(const std::string& title) {
    std::printf("\n%s\n", title.c_str());
    section_ = title;
    columns_.clear();
  }

  /// Times are in milliseconds unless the column says otherwise. The first cell names the row.
  void row(const std::vector<Cell>& cells) {
    std::string columns, line;
    json_ += std::string(json_.empty() ? "" : ",\n") + "  {\"section\": " + quoted(section_);
    for (const auto& [column, value] : cells) {
      std::ostringstream shown;
      std::visit([&](const auto& v) { shown << std::setprecision(4) << v; }, value);
      const bool first = columns.empty();
      const size_t width = first ? kNameWidth : std::max(column.size(), kNumberWidth) + 2;
      columns += padded(column, width, first);
      line += padded(shown.str(), width, first);
      json_ += ", " + quoted(column) + ": " + (value.index() == 0 ? quoted(shown.str()) : shown.str());
    }
    json_ += "}";
    if (columns != columns_) std::puts(columns.c_str());
    columns_ = columns;
    std::puts(line.c_str());
    std::fflush(stdout);
  }

  void write_json(const std::string& path) const {
    if (!(std::ofstream(path) << "[\n" << json_ << "\n]\n" << std::flush)) throw Error("cannot write " + path);
  }

 private:
  static constexpr size_t kNameWidth = 44;
  static constexpr size_t kNumberWidth = 9;

  static std::string padded(const std::string& text, size_t width, bool left) {
    const std::string gap(text.size() < width ? width - text.size() : 1, ' ');
    return left ? text + gap : gap + text;
  }

  static std::string quoted(const std::string& text) {
    std::ostringstream out;
    for (const unsigned char c : text) {
      if (c == '"' || c == '\\' || c < ' ') {
        out << "\\u" << std::hex << std::setw(4) << std::setfill('0') << int{c};
      } else {
        out << c;
      }
    }
    return '"' + out.str() + '"';
  }

  std::string section_;
  std::string columns_;
  std::string json_;
};

}  // namespace inkvis::bench
