#include "volume/row_source.hpp"

#include <system_error>

#include "inkvis/core/progress.hpp"

namespace inkvis::io {

Request Request::for_file(std::string other) const {
  Request result{std::move(other), options, progress};
  result.last = last;
  result.options.time = 0;
  result.options.sequence = false;
  return result;
}

void Request::check_cancelled() const {
  if (progress.cancelled()) throw Cancelled();
}

Extent checked_extent(uint64_t x, uint64_t y, uint64_t z) {
  if (x == 0 || y == 0 || z == 0) fail("its size is {}x{}x{}, so it has no samples; export it again", x, y, z);
  if (std::max({x, y, z}) > kMaxAxis) {
    throw TooLarge(fmt::format(
        "its size of {}x{}x{} is over the limit of {} samples an axis; check the header, or split the volume", x, y, z,
        kMaxAxis));
  }
  return Vec3<uint64_t>{x, y, z}.as<int32_t>();
}

int checked_components(uint64_t count) {
  if (count == 0 || count > kMaxComponents) {
    fail("it has {} values a sample, and the limits are 1 and {}; check the header", count, kMaxComponents);
  }
  return static_cast<int>(count);
}

size_t checked_piece(uint64_t bytes) {
  if (bytes > kMaxPieceBytes) {
    throw TooLarge(fmt::format(
        "it has a row, picture or block of {}, over the limit of {}; check the header, or export it in smaller pieces",
        describe_bytes(bytes), describe_bytes(kMaxPieceBytes)));
  }
  return bytes;
}

void check_step(size_t count, int step) {
  if (step >= 0 && static_cast<size_t>(step) < count) return;
  if (count == 1) {
    throw NeedsOptions(
        "it has only one time step",
        {{.kind = Advice::Kind::leave_out, .options = {LoadOption::time}, .choices = {{std::to_string(step)}}},
         {.kind = Advice::Kind::turn_on, .options = {LoadOption::sequence}, .after = "for numbered files"}});
  }
  Advice advice = Advice::give(LoadOption::time);
  advice.range = {0, static_cast<int>(count) - 1};
  fail_with(advice, "it has no time step {}", step);
}

void set_steps(RowSource& source, uint64_t count, int step, double start, double interval) {
  if (count == 0 || count > kMaxSteps) {
    fail("it has {} time steps, and the limits are 1 and {}; check the header", count, kMaxSteps);
  }
  check_step(count, step);
  const bool timed = interval > 0 && std::isfinite(start + interval * static_cast<double>(count));
  source.info.times.resize(count);
  for (size_t i = 0; i < count; ++i) {
    source.info.times[i] = timed ? start + interval * static_cast<double>(i) : static_cast<double>(i);
  }
}

int choose_array(const std::vector<ArrayInfo>& arrays, const std::string& wanted, std::string_view active) {
  if (arrays.empty()) fail("it holds a grid but no array of numbers; export it again with point or cell data");
  const auto find = [&](auto matches) {
    return static_cast<size_t>(std::find_if(arrays.begin(), arrays.end(), matches) - arrays.begin());
  };
  const std::string name = wanted.empty() ? printable(active) : wanted;
  size_t index = find([&](const ArrayInfo& array) { return array.name == name && !array.on_cells; });
  if (index == arrays.size()) index = find([&](const ArrayInfo& array) { return array.name == name; });
  // Scenes of the first release spell a name that is not UTF-8 with other letters than U+FFFD.
  const auto ascii_of = [](std::string text) {
    return std::erase_if(text, [](char c) { return (c & 0x80) != 0; }), text;
  };
  if (index == arrays.size())
    index = find([&](const ArrayInfo& array) {
      return contains(array.name, "\uFFFD") && ascii_of(array.name) == ascii_of(name);
    });
  if (index < arrays.size()) return static_cast<int>(index);
  if (wanted.empty()) return static_cast<int>(find([](const ArrayInfo& array) { return !array.on_cells; }) % index);
  Advice advice = Advice::give(LoadOption::array);
  for (const ArrayInfo& array : arrays) advice.choices.push_back({array.name});
  fail_with(advice, "it has no array {}", quote(wanted));
}

int choose_series(const std::vector<SeriesInfo>& series, const std::string& wanted, int fallback) {
  if (wanted.empty()) return fallback;
  Advice advice = Advice::give(LoadOption::series);
  for (const SeriesInfo& one : series) {
    if (one.id == wanted) return static_cast<int>(advice.choices.size());
    advice.choices.push_back({one.id, one.description});
  }
  fail_with(advice, "it has no series {}", quote(wanted));
}

void check_resolution(size_t count, const LoadOptions& options) {
  const int wanted = options.resolution.value_or(0);
  if (static_cast<size_t>(wanted) < count) return;
  if (count == 1) fail_with({Advice::Kind::leave_out, {LoadOption::resolution}}, "it has only one resolution");
  fail_with({.options = {LoadOption::resolution}, .range = Advice::Range{0, static_cast<int>(count) - 1}},
            "it has no resolution level {}", wanted);
}

size_t choose_resolution(RowSource& source, size_t count, const LoadOptions& options,
                         const std::function<Resolution(size_t)>& describe) {
  constexpr size_t kMostLevels = 64;
  if (count > kMostLevels) fail("it has {} levels, and the limit is {}; check the header", count, kMostLevels);
  check_resolution(count, options);
  std::vector<Resolution>& levels = source.info.resolutions;
  for (size_t i = 0; i < count && count > 1; ++i) levels.push_back(describe(i));
  for (size_t i = levels.size(); i-- > 0;) {
    for (int axis = 0; axis < 3; ++axis) {
      double& step = levels[i].step[axis];
      const double origin = (levels[i].origin[axis] - levels[0].origin[axis]) / levels[0].step[axis];
      levels[i].origin[axis] = std::abs(origin) < kMaxAxis ? origin : 0;
      step = std::abs(step / levels[0].step[axis]);
      // Where the scale says nothing, the sizes do.
      if (!(step > 1e-6 && step < 1e9)) step = static_cast<double>(levels[0].extent[axis]) / levels[i].extent[axis];
    }
  }
  return source.info.resolution = options.resolution.value_or(0);
}

std::string describe(Extent extent) { return fmt::format("{}x{}x{}", extent.x, extent.y, extent.z); }

void with_file_name(const std::string& path, const std::function<void()>& work) {
  const std::string name = printable(path);
  const auto add_name = [&](Error& error) {
    const std::string_view message = error.what();
    const bool has_it = message.starts_with("cannot open " + name + ":") || message.starts_with(name + " ") ||
                        message.starts_with(name + ":") || message.starts_with(name + "/");
    has_it ? error.set_names_file() : error.name_file(name);
  };
  try {
    try {
      work();
    } catch (const std::bad_alloc&) {
      throw TooLarge("out of host memory", {Shortage::Kind::memory});
    } catch (const std::system_error& error) {
      fail("{}; check that the files are still there, and try again", lowered(error.code().message()));
    }
  } catch (const Cancelled&) {
    throw;
  } catch (Error& error) {
    add_name(error);
    throw;
  }
}

}  // namespace inkvis::io
