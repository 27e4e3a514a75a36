// A benchmark's results: printed as aligned tables while it runs, and kept for a JSON file.
#pragma once

#include <algorithm>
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

/// The median of `time()` in milliseconds, after warming up. The first runs after a GPU's memory was freed can be a
/// tenth slower.
template <class Time>
double median_of(Time time, int repeats = kRepeats) {
  constexpr double kWarmUpMilliseconds = 60;
  const Stopwatch warming;
  do {
    time();
  } while (warming.milliseconds() < kWarmUpMilliseconds);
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

  /// These two note a figure for a target, and return it. The worst of those with one name counts.
  double at_most(double limit, const std::string& name, double figure) { return note({name, true, limit, figure}); }
  double at_least(double limit, const std::string& name, double figure) { return note({name, false, limit, figure}); }

  void list_targets() {
    if (!targets_.empty()) section("Targets, which are set for an H100 and its host");
    for (const Target& target : targets_) {
      std::ostringstream bound;
      bound << (target.is_ceiling ? "<= " : ">= ") << target.limit;
      row({{"figure", target.name},
           {"worst", target.figure},
           {"target", bound.str()},
           {"verdict", target.is_worse(target.figure, target.limit) ? "missed" : "met"}});
    }
  }

  void write_json(const std::string& path) const {
    if (!(std::ofstream(path) << "[\n" << json_ << "\n]\n" << std::flush)) throw Error("cannot write " + path);
  }

 private:
  static constexpr size_t kNameWidth = 44;
  static constexpr size_t kNumberWidth = 9;

  struct Target {
    std::string name;
    bool is_ceiling;
    double limit;
    double figure;

    bool is_worse(double a, double b) const { return is_ceiling ? !(a <= b) : !(a >= b); }
  };

  double note(const Target& target) {
    const auto known = std::ranges::find(targets_, target.name, &Target::name);
    if (known == targets_.end()) {
      targets_.push_back(target);
    } else if (target.is_worse(target.figure, known->figure)) {
      *known = target;
    }
    return target.figure;
  }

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

  std::vector<Target> targets_;
  std::string section_;
  std::string columns_;
  std::string json_;
};

}  // namespace inkvis::bench
