#include "volume/resampling/other_grids.hpp"

namespace inkvis::io {

RowSource open_other_grid(const Request& request, std::string_view kind, std::vector<std::string> paths) {
  std::string key = lowered(kind);
  std::erase(key, '_');
  if (contains(key, "polydata"))
    fail("it holds a surface (polygonal data), not a volume; open the volume that it came from");
  const std::string_view name = contains(key, "multiblock") || contains(key, "partitioned") ? "a multi-block data set"
                                : contains(key, "unstructured")                             ? "an unstructured grid"
                                : contains(key, "structuredgrid") ? "a curvilinear (structured) grid"
                                                                  : "";
  constexpr std::string_view kUseParaView = "apply Resample To Image in ParaView and save the result as .vti";
  if (name.empty()) {
    fail("it holds {}, which inkvis does not read; {}",
         contains(key, "amr") || contains(key, "hierarchical") ? "AMR data" : "a data set of type " + quote(kind),
         kUseParaView);
  }
  if (paths.empty()) paths = {request.path};
#if INKVIS_HAS_RESAMPLING
  if (request.options.resample) return resample(request, paths);
  throw NeedsResampling(
      fmt::format("it holds {}, which has to be sampled on a regular one", name),
      {Advice::give(LoadOption::resample, "as the number of samples along its longest side, such as 256")});
#else
  fail("it holds {}, and this build cannot resample; install VTK and build again, or {}", name, kUseParaView);
#endif
}

}  // namespace inkvis::io
