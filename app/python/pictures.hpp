// Pictures of files and arrays, drawn by the kernels.
#pragma once

#include "python/source.hpp"
#include "render/image.hpp"

namespace inkvis::python {

/// Without a source, `file` is read. With one, the keywords' box is in the array's axes.
struct PictureLayer {
  const Source* source;
  std::string file;
  Keywords keywords;
};

Image picture_of(Worker& worker, const std::vector<PictureLayer>& layers, const FigureOptions& options, Notes& notes,
                 Progress& progress);

}  // namespace inkvis::python
