#include "volume/tiff/hyperstack.hpp"

namespace inkvis::io::tiff {
namespace {

/// Stacks are often saved with their slices labelled as frames or channels.
void find_slices(Hyperstack& stack, RowSource& source) {
  const char letter = stack.slices > 1 ? 'Z' : stack.steps > 1 ? 'T' : stack.channels > kMostChannels ? 'C' : 'Z';
  if (letter == 'Z') return;
  source.note("The file has no slices, so its {} are stacked instead.", letter == 'T' ? "frames" : "channels");
  std::swap(stack.slices, letter == 'T' ? stack.steps : stack.channels);
  for (char& c : stack.order) c = c == letter ? 'Z' : c == 'Z' ? letter : c;
}

}  // namespace

std::function<Plane(uint64_t)> planes_of(const FilePointer& file, uint64_t count) {
  const Page first = file->pages[0];
  if (file->pages.size() >= count) return [file](uint64_t index) { return Plane{file, file->pages[index]}; };
  if (file->pages.size() > 1 || first.plain_start == 0) {
    fail_truncated("{} pages are expected, and it has {}", count, file->pages.size());
  }
  if (file->size < sum({first.plain_start, product({count, first.shape.bytes()})})) {
    fail_with({.kind = Advice::Kind::turn_on,
               .options = {LoadOption::sequence},
               .before = "if it is a slice, open its folder or",
               .after = ", and otherwise copy it again"},
              "it describes {} planes and holds fewer, so it is truncated or is one slice of them", count);
  }
  return [file, first](uint64_t index) {
    Plane plane{file, first};
    plane.page.plain_start += index * first.shape.bytes();
    return plane;
  };
}

bool is_cut_from_stack(const File& file, const Request& request) {
  const Page& page = file.pages[0];
  return request.may_be_slice && file.pages.size() == 1 &&
         (page.plain_start == 0 || file.size < sum({page.plain_start, product({2, page.shape.bytes()})}));
}

void attach_hyperstack(Hyperstack stack, const Request& request, RowSource& source) {
  find_slices(stack, source);
  set_steps(source, stack.steps, request.options.time, 0, stack.interval);
  const PageShape shape = stack.plane(stack.index_of(0, 0, request.options.time)).page.shape;
  source.info.extent = checked_extent(shape.width, shape.height, stack.slices);
  source.type = shape.type;
  const bool paged_channels = shape.samples == 1;
  source.components = checked_components(paged_channels ? stack.channels : shape.samples);
  source.lanes = shape.lanes();
  source.planar = paged_channels || shape.separate;
  if (!paged_channels && stack.channels > 1)
    source.note("Of its {} colour images, only the first is read.", stack.channels);

  std::vector<std::shared_ptr<const std::vector<Plane>>> channels;
  for (int channel = 0; channel < (paged_channels ? source.components : 1); ++channel) {
    std::vector<Plane> planes;
    for (uint64_t slice = 0; slice < stack.slices; ++slice) {
      planes.push_back(stack.plane(stack.index_of(slice, channel, request.options.time)));
      if (planes.back().page.shape != shape) fail_damaged("its pages differ in size or type");
    }
    channels.push_back(std::make_shared<const std::vector<Plane>>(std::move(planes)));
  }
  source.open = [channels, paged_channels](int plane) {
    return read_planes(channels[paged_channels ? plane : 0], paged_channels ? 0 : plane);
  };
}

}  // namespace inkvis::io::tiff
