// TIFF stacks: plain pages, or hyperstacks as OME, ImageJ and tifffile describe them.
#include <map>

#include "volume/formats.hpp"
#include "volume/tiff/hyperstack.hpp"

namespace inkvis::io {
namespace {

using tiff::FilePointer;
using tiff::Hyperstack;
using tiff::Page;
using tiff::Plane;

Hyperstack read_plain(const FilePointer& file, RowSource& source) {
  // Previews are not always marked as such, so the kind of page that holds the most data is the stack.
  std::map<std::tuple<uint32_t, uint32_t, uint64_t>, double> totals;
  Page typical = file->pages[0];
  double most = 0;
  for (const Page& page : file->pages) {
    if (page.is_thumbnail) continue;
    double& total = totals[{page.shape.width, page.shape.height, page.shape.bytes()}];
    total += static_cast<double>(page.shape.bytes());
    if (total > most) typical = page;
    most = std::max(most, total);
  }
  std::vector<Page> pages = file->pages;
  std::erase_if(pages, [&](const Page& page) {
    return page.shape != typical.shape || page.is_thumbnail != typical.is_thumbnail;
  });
  if (pages.size() < file->pages.size()) {
    source.note("Left out {} pages that are thumbnails or differ in size or type.", file->pages.size() - pages.size());
  }
  return {.slices = pages.size(), .plane = [file, pages](uint64_t index) { return Plane{file, pages[index]}; }};
}

}  // namespace

RowSource open_tiff(const Request& request) {
  const auto file = request.parsed_once([&] { return tiff::File(request); });
  RowSource source;
  if (attach_ome(file, request, source) || attach_imagej(file, request, source)) return source;
  source.has_spacing = false;
  if (!attach_shaped(file, request, source)) attach_hyperstack(read_plain(file, source), request, source);
  return source;
}

RowSource open_ome_companion(const Request& request) {
  RowSource source;
  if (!tiff::attach_ome(nullptr, request, source)) fail("it describes no OME image; open one of the TIFF files");
  return source;
}

}  // namespace inkvis::io
