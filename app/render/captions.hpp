// The title and the time stamp above a picture, and the legend below or beside it. They take room of their own, and so
// cover nothing.
#pragma once

#include <map>

#include "render/legend.hpp"
#include "scene/label_looks.hpp"
#include "session/contents.hpp"

namespace inkvis {

/// Such as "t = 1.50 s", with the decimals that all steps need. Where the file gives no times, such as "step 3".
std::string time_stamp(const VolumeInfo& info, int step);

class Captioner {
 public:
  /// If `is_steady`, the room that the legend takes does not depend on what it says.
  explicit Captioner(bool is_steady = false) : is_steady_(is_steady) {}

  /// Returns the part of the canvas that is left for the views, in whole pixels. `small` is the same surface with the
  /// lettering for a long legend. `scene` has its defaults resolved.
  Rect draw(Canvas& canvas, Canvas& small, const Scene& scene, const Contents& contents, Float3 ink);

 private:
  /// Returns how many there are, of which it lists as many as could fit.
  size_t list_entries(const Scene& scene, const Contents& contents, std::vector<LegendEntry>& entries);

  bool is_steady_;
  /// By the layers' places.
  std::map<size_t, KeptLabelLooks> looks_;
};

}  // namespace inkvis
