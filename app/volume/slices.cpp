#include "volume/slices.hpp"

#include "volume/formats.hpp"
#include "volume/io/parallel.hpp"
#include "volume/io/paths.hpp"
#include "volume/placement.hpp"

namespace inkvis::io {
namespace {

/// What differs from file to file.
struct Slice {
  std::string path;
  Double3 origin;
  Rescale rescale;
  std::vector<std::string> files;
};

std::string describe_picture(const RowSource& source) {
  return fmt::format("{} {} with {} channels", describe(source.info.extent), name_of(source.type), source.components);
}

bool has_same_pixels(const Geometry& a, const Geometry& b) {
  const auto agree = [&](int axis) {
    return !(length(a.axes.column[axis] - b.axes.column[axis]) > 2e-3 * length(a.axes.column[axis])) &&
           a.tables[axis] == b.tables[axis];
  };
  return agree(0) && agree(1);
}

RowSource open_like(const RowSource& first, const Request& request, const std::string& path) {
  RowSource slice = open_slice(request, path);
  if (describe_picture(slice) != describe_picture(first) || slice.lanes != first.lanes ||
      slice.lane_step != first.lane_step) {
    fail("{}: it is {}, but the first slice is {}; move the pictures that are not slices out of the folder",
         printable(file_name(path)), describe_picture(slice), describe_picture(first));
  }
  if (!request.options.spacing && !has_same_pixels(slice.info.geometry, first.info.geometry)) {
    fail_with({.kind = Advice::Kind::give, .options = {LoadOption::spacing}, .before = "move it out of the folder, or"},
              "{}: its spacing or orientation is not the first slice's", printable(file_name(path)));
  }
  return slice;
}

/// Opens each file when its slice is reached.
class SliceRows final : public RowReader {
 public:
  struct Stack {
    Request request;
    std::vector<Slice> slices;
    RowSource first;
  };

  SliceRows(std::shared_ptr<const Stack> stack, int plane) : stack_(std::move(stack)), plane_(plane) {}

  void read(Rows rows, std::byte* out) override {
    const std::string& path = stack_->slices[rows.z].path;
    with_file_name(file_name(path), [&] {
      if (rows.z != z_) {
        finish();
        reader_ = open_like(stack_->first, stack_->request, path).open(plane_);
      }
      z_ = rows.z;
      reader_->read({0, rows.y, rows.count}, out);
    });
  }

  void finish() override {
    if (reader_) reader_->finish();
  }

 private:
  std::shared_ptr<const Stack> stack_;
  int plane_;
  int z_ = -1;
  std::unique_ptr<RowReader> reader_;
};

/// Sorts the slices by where they lie, if they say.
void place(std::vector<Slice>& slices, RowSource& source) {
  const auto is_like_first = [&](const Slice& slice) { return !(length(slice.origin - slices[0].origin) > 0); };
  if (std::ranges::all_of(slices, is_like_first)) return;
  complete_geometry(source);
  const auto& axes = source.info.geometry.axes.column;
  const Double3 normal = normalized(cross(axes[0], axes[1]));
  const auto height = [&](const Slice& slice) { return dot(slice.origin, normal); };
  for (const Slice& slice : slices) {
    if (!std::isfinite(height(slice))) fail_damaged("the origin of {} is not a number", quote(file_name(slice.path)));
  }
  std::vector<Slice> sorted = slices;
  std::ranges::stable_sort(sorted, {}, height);
  if (height(sorted.back()) - height(sorted[0]) < 1e-4 * length(axes[0])) {
    source.note("The files' origins differ only within their plane, so the first is used for all.");
    return;
  }
  if (const auto twin = std::ranges::adjacent_find(sorted, {}, height); twin != sorted.end()) {
    fail("{} and {} say that they lie at the same place; put each stack in its own folder",
         quote(file_name(twin[0].path)), quote(file_name(twin[1].path)));
  }
  slices = std::move(sorted);
  std::vector<Double3> origins(slices.size());
  std::ranges::transform(slices, origins.begin(), &Slice::origin);
  place_slices(origins, normal, source);
}

}  // namespace

RowSource open_slice(const Request& request, const std::string& path) {
  Request own = request.for_file(path);
  own.may_be_slice = true;
  RowSource source;
  with_file_name(file_name(path), [&] { source = open_source(own); });
  return source;
}

RowSource open_slices(const Request& request, const std::vector<std::string>& files) {
  auto stack =
      std::make_shared<SliceRows::Stack>(request, std::vector<Slice>(files.size()), open_slice(request, files[0]));
  RowSource source = stack->first;
  const Extent extent = checked_extent(source.info.extent.x, source.info.extent.y, files.size());
  run_tasks(files.size(), usable_cores(), [&](size_t i, size_t /*worker*/) {
    request.check_cancelled();
    RowSource slice = open_like(stack->first, request, files[i]);
    if (slice.hidden_samples || slice.hidden_cells)
      fail("{} hides some of its points or cells; save the slices as one volume", quote(file_name(files[i])));
    const Rescale rescale = slice.slice_rescales.empty() ? slice.info.rescale : slice.slice_rescales[0];
    stack->slices[i] = {files[i], slice.info.geometry.origin, rescale, std::move(slice.info.files)};
  });
  place(stack->slices, source);
  source.info.format += " slices";
  source.info.extent = extent;
  source.slice_rescales.clear();
  for (const Slice& slice : stack->slices) {
    source.slice_rescales.push_back(slice.rescale);
    source.info.files.insert(source.info.files.end(), slice.files.begin(), slice.files.end());
  }
  source.most_readers = SIZE_MAX;
  source.open = [stack](int plane) { return std::make_unique<SliceRows>(stack, plane); };
  return source;
}

}  // namespace inkvis::io
