// tifffile records an array's shape, and perhaps its axes: {"shape": [5, 2, 64, 64], "axes": "ZCYX"}. The pages hold
// the array in order, cut along its last axes whatever they mean.
#include <nlohmann/json.hpp>

#include "volume/packed.hpp"
#include "volume/tiff/hyperstack.hpp"

namespace inkvis::io::tiff {
namespace {

struct Axis {
  /// X, Y, Z, T, C, or S for the samples of a pixel. Any other means nothing to us.
  char letter;
  uint64_t size;
};

/// The values of all pages, one after another, in this computer's byte order.
class PageBytes final : public Bytes {
 public:
  explicit PageBytes(std::shared_ptr<const std::vector<Plane>> pages)
      : pages_(std::move(pages)), shape_((*pages_)[0].page.shape), row_(shape_.row_bytes()) {}

  size_t read_some(uint64_t offset, std::span<std::byte> out) override {
    out = out.first(std::min<uint64_t>(out.size(), capacity() - std::min(offset, capacity())));
    for (size_t done = 0; done < out.size();) {
      const uint64_t row = (offset + done) / row_.size(), skipped = (offset + done) % row_.size();
      const uint64_t picture = row / shape_.height, samples = shape_.separate ? shape_.samples : 1;
      if (const auto sample = static_cast<int>(picture % samples); !reader_ || sample != sample_) {
        reader_ = read_planes(pages_, sample);
        sample_ = sample;
      }
      Rows rows{static_cast<int>(picture / samples), static_cast<int>(row % shape_.height), 1};
      if (const size_t whole = (out.size() - done) / row_.size(); skipped == 0 && whole > 0) {
        rows.count = static_cast<int>(std::min<size_t>(whole, shape_.height - rows.y));
        reader_->read(rows, &out[done]);
        done += rows.count * row_.size();
      } else {
        reader_->read(rows, row_.data());
        const size_t count = std::min(out.size() - done, row_.size() - skipped);
        memcpy(&out[done], &row_[skipped], count);
        done += count;
      }
    }
    return out.size();
  }
  uint64_t capacity() const override { return shape_.bytes() * pages_->size(); }

 private:
  std::shared_ptr<const std::vector<Plane>> pages_;
  PageShape shape_;
  std::vector<std::byte> row_;
  std::unique_ptr<RowReader> reader_;
  int sample_ = 0;
};

/// Slowest first, with ? for axes that have no name. Empty if the description is not tifffile's.
std::vector<Axis> read_axes(const std::string& description) {
  const auto json = nlohmann::json::parse(description, nullptr, false);
  if (!json.contains("shape") || !json["shape"].is_array()) return {};
  const bool named = json.contains("axes") && json["axes"].is_string();
  std::string letters = named ? lowered(json["axes"].get<std::string>()) : "";
  if (letters.size() != json["shape"].size()) letters.assign(json["shape"].size(), '?');
  std::vector<Axis> axes;
  for (const nlohmann::json& size : json["shape"]) {
    if (!size.is_number_unsigned()) return {};
    const char letter = letters[axes.size()];
    axes.push_back({contains("xyztcs", {&letter, 1}) ? static_cast<char>(letter - 'a' + 'A') : '?', size});
  }
  return axes;
}

bool has(const std::vector<Axis>& axes, char letter) {
  return std::ranges::find(axes, letter, &Axis::letter) != axes.end();
}

std::string letters_of(const std::vector<Axis>& axes) {
  std::string letters;
  for (const Axis& axis : axes) letters += axis.letter;
  return letters;
}

/// For a file that names none: the last are a picture's, as far as the pages and the sizes suggest.
void name_picture_axes(std::vector<Axis>& axes, const PageShape& page, RowSource& source) {
  // An array of three or four slices is written as one colour picture with separate planes, unless told otherwise.
  const bool has_samples = page.samples > 1 && !(page.separate && axes.size() == 3);
  if (page.samples > 1 && !has_samples)
    source.note("Its one picture has {} colour planes, which are read as slices.", page.samples);
  const bool ends_in_channels = axes.size() > 3 ? axes.back().size <= kMostChannels : axes.back().size == 1;
  const std::string_view letters = has_samples ? (page.separate ? "SYX" : "YXS") : ends_in_channels ? "YXC" : "YX";
  for (size_t i = 1; i <= std::min(letters.size(), axes.size()); ++i)
    axes[axes.size() - i].letter = letters[letters.size() - i];
}

/// Gives the axes that are still without a meaning those that are free: slices first, and then time or channels.
void name_other_axes(std::vector<Axis>& axes, RowSource& source) {
  std::erase_if(axes, [](const Axis& axis) { return axis.size == 1 && axis.letter != 'X' && axis.letter != 'Y'; });
  std::vector<Axis*> open;
  for (Axis& axis : axes) {
    if (axis.letter == '?') open.push_back(&axis);
  }
  if (open.empty()) return;
  const bool plain = axes.size() == 3 || (axes.size() == 4 && has(axes, 'S'));
  const bool ends_in_channels =
      open.size() > 2 || (open.size() == 2 && open[1]->size <= kMostChannels && open[0]->size > open[1]->size);
  for (const char letter : std::string_view(ends_in_channels ? "CZT" : "ZTC")) {
    if (open.empty() || has(axes, letter)) continue;
    open.back()->letter = letter;
    open.pop_back();
  }
  if (!open.empty()) fail("it has more axes than space, time and channels account for; export one volume from it");
  if (!plain) source.note("The file does not say what all its axes are, so they are read as {}.", letters_of(axes));
}

/// For pages that are not pictures of y by x.
void attach_array(std::vector<Axis> axes, const FilePointer& file, uint64_t pages, const Request& request,
                  RowSource& source) {
  if (!has(axes, 'Z') && has(axes, 'T')) {
    source.note("The file has no slices, so its frames are stacked instead.");
    std::ranges::find(axes, 'T', &Axis::letter)->letter = 'Z';
  }
  if (!has(axes, 'Z')) axes.insert(axes.begin(), {'Z', 1});
  auto planes = std::make_shared<std::vector<Plane>>();
  const auto plane = planes_of(file, pages);
  for (uint64_t page = 0; page < pages; ++page) {
    planes->push_back(plane(page));
    if (planes->back().page.shape != file->pages[0].shape) fail_damaged("its pages differ in size or type");
  }
  Packed packed{[planes] { return std::make_unique<PageBytes>(planes); }};
  int grid_axis = 0;
  for (auto axis = axes.rbegin(); axis != axes.rend(); ++axis) {
    const bool in_space = axis->letter >= 'X';
    packed.axes.push_back({in_space ? Role::space : axis->letter == 'T' ? Role::time : Role::component, axis->size});
    if (!in_space) continue;
    source.axis_order[grid_axis] = axis->letter - 'X';
    source.info.geometry.axes.column[grid_axis++] = Matrix3<double>{}.column[axis->letter - 'X'];
  }
  source.type = file->pages[0].shape.type;
  checked_piece(file->pages[0].shape.row_bytes());
  attach_packed(source, packed, request);
}

}  // namespace

bool attach_shaped(const FilePointer& file, const Request& request, RowSource& source) {
  std::vector<Axis> axes = read_axes(file->description);
  const PageShape& page = file->pages[0].shape;
  uint64_t values = 1;
  for (const Axis& axis : axes) values = product({values, axis.size});
  const uint64_t page_values = page.bytes() / size_of(page.type), pages = values / page_values;
  // More pages than that are further arrays, which were appended one by one.
  if (pages > 1 && pages < file->pages.size())
    source.note("The file holds several arrays, which are stacked end to end; the first has {} pages.", pages);
  if (axes.size() < 2 || values % page_values != 0 || pages < file->pages.size()) return false;
  if (pages > 1 && is_cut_from_stack(*file, request)) return false;
  if (!has(axes, 'X') || !has(axes, 'Y')) {
    for (Axis& axis : axes) axis.letter = '?';
    name_picture_axes(axes, page, source);
  }
  name_other_axes(axes, source);
  const std::string letters = letters_of(axes);
  for (const char letter : letters) {
    if (std::ranges::count(letters, letter) > 1) fail_damaged("its axes {} repeat a letter", quote(letters));
  }

  const std::string_view picture = page.samples == 1 ? "YX" : page.separate ? "SYX" : "YXS";
  const size_t outer = letters.size() - picture.size();
  if (!letters.ends_with(picture) || letters.find('S') < outer || axes[letters.find('X')].size != page.width ||
      axes[letters.find('Y')].size != page.height) {
    attach_array(std::move(axes), file, pages, request, source);
    return true;
  }
  Hyperstack stack{.order = {letters.rend() - static_cast<int>(outer), letters.rend()},
                   .plane = planes_of(file, pages)};
  for (const auto [letter, size] : std::span(axes).first(outer))
    (letter == 'Z' ? stack.slices : letter == 'C' ? stack.channels : stack.steps) = size;
  if (stack.planes() != pages) fail_damaged("its shape does not match its pages");
  attach_hyperstack(std::move(stack), request, source);
  return true;
}

}  // namespace inkvis::io::tiff
