// Opens a scene's layers: settles what they leave to their headers, links them, and loads those that are asked for.
#pragma once

#include <exception>
#include <functional>
#include <map>

#include "session/contents.hpp"
#include "session/mask_fit.hpp"

namespace inkvis {

using NamedSources = std::map<std::string, SharedSource>;

/// For one thread. A layer that cannot be opened stays in the scene, and throws its error when it is asked for.
class LayerOpener {
 public:
  /// `held` has an entry for each of the first layers that are open already. `progress` must last for as long as layers
  /// are loaded. A layer whose file is a name in `arrays` is read from there. Throws Error if there would be too many
  /// layers.
  LayerOpener(const Scene& wanted, const Contents& held, Progress& progress, const NamedSources& arrays = {});

  /// Without wishes. A layer of channels has become several, and a mask, even a held one, may have been put on its
  /// image.
  Scene scene;

  Opened opened(size_t layer) const;
  /// To show. Its samples are shared with any earlier layer that has them.
  SharedVolume load(Device& device, size_t layer);
  /// All those that a picture needs.
  void load_visible(Device& device);
  /// With those that are held, and those that have been loaded.
  const Contents& contents() const { return contents_; }
  /// What was assumed in placing the layers, and if `of_overlap`, what `overlap_note` says. Each begins with a layer's
  /// name.
  std::vector<std::string> notes(bool of_overlap = true) const;

 private:
  struct Entry {
    SharedSource source;
    /// As it is stored. A lone layer seldom needs one.
    std::optional<VolumeInfo> header;
    std::exception_ptr failure;
    std::string note;
  };

  void open(const Layer& layer, bool needs_header, const NamedSources& arrays);
  void add(const Layer& layer, Entry entry, LayerContents contents = {});
  /// Without cropping or binning.
  VolumeInfo whole_header(size_t layer) const;
  /// Puts a layer whose file lacks a geometry on its image, if there is one: by choice, the layer of its means.
  void fit_to_image(size_t layer);
  std::string note_on_means(size_t layer) const;
  void apply_fit(size_t layer, const MaskFit& fit, const Layer& image);
  std::vector<size_t> places_with_first(const std::function<bool(size_t)>& comes_first) const;

  Progress& progress_;
  std::vector<Entry> entries_;
  Contents contents_;
};

}  // namespace inkvis
