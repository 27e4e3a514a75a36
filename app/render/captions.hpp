// The title and the time stamp above a picture, and the legend beside it. They take room of their own, and so cover
// nothing.
#pragma once

#include <map>

#include "render/canvas.hpp"
#include "scene/label_looks.hpp"
#include "session/contents.hpp"

namespace inkvis {

/// Such as "t = 1.50 s", with the decimals that all steps need. Where the file gives no times, such as "step 3".
std::string time_stamp(const VolumeInfo& info, int step);

class Captioner {
 public:
  /// Returns the part of the canvas that is left for the views, in whole pixels. `scene` has its defaults resolved.
  Rect draw(Canvas& canvas, const Scene& scene, const Contents& contents, Float3 ink);

 private:
  struct Entry {
    /// From left to right across its swatch.
    std::vector<Float3> colours;
    std::string words;
  };

  /// Returns how many there are, of which it lists as many as could fit.
  size_t list_entries(const Scene& scene, const Contents& contents, std::vector<Entry>& entries);
  /// At the right of `area`. Returns its width.
  float draw_legend(Canvas& canvas, Rect area, const Scene& scene, const Contents& contents, Float3 ink);

  /// By the layers' places.
  std::map<size_t, KeptLabelLooks> looks_;
};

}  // namespace inkvis
