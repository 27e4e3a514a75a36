#include "session/layer_opener.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <numeric>

#include "base/text.hpp"
#include "engine/prepare.hpp"
#include "scene/layer_colours.hpp"
#include "scene/layers.hpp"
#include "session/channels.hpp"
#include "session/layer_fit.hpp"

namespace inkvis {
namespace {

/// A file with more is not opened as channels unless they are asked for.
constexpr size_t kMostChannelsUnasked = 12;

std::vector<Layer> settled(Layer layer, VolumeInfo header) {
  if (layer.input.load.time > 0) header.steps_may_be_channels = false;
  Wishes wishes = std::exchange(layer.wishes, {});
  if (wishes.time) layer.input.load.time = std::min(*wishes.time, static_cast<int>(header.times.size()) - 1);
  if (wishes.follows_header && header.is_segmentation) {
    layer.set_labels("all");
    if (wishes.smooths_labels) layer.label_smoothing = std::exchange(layer.finish.smooth, 0);
  }
  if (wishes.follows_header && header.are_channels && header.channels.size() <= kMostChannelsUnasked) {
    wishes.channels = "all";
    if (layer.look.mode != Mode::volume) layer.look.mode = Mode::mip;
  }
  if (wishes.channels.empty()) return {layer};
  return naming_file_of(layer.input, [&] { return layers_of_channels(layer, wishes.channels, header); });
}

/// Whether its time step was asked of all layers, so that it need not have so many itself.
bool may_end_earlier(const Layer& layer) { return layer.wishes.time && layer.input.load.time > 0; }

void require_step(const Scene& scene, const Layer& asker) {
  const int step = asker.wishes.time.value();
  if (std::ranges::none_of(scene.layers, [&](const Layer& one) { return one.input.load.time >= step; }))
    throw Error(fmt::format("{}: it has no time step {}, and nor has any other layer; `inkvis info` lists the steps",
                            asker.input.file, step));
}

/// For a file that has the name of one in another folder, as scans before and after a treatment often do.
void name_after_folder(Layer& added, const Scene& scene) {
  const auto is_namesake = [&](const Layer& one) {
    std::error_code error;
    return name_of(one) == name_of(added) && one.input.file != added.input.file &&
           !std::filesystem::equivalent(one.input.file, added.input.file, error);
  };
  const auto namesake = std::ranges::find_if(scene.layers, is_namesake);
  if (!added.name.empty() || namesake == scene.layers.end()) return;
  std::filesystem::path own = added.input.file, other = namesake->input.file;
  while (own.has_filename() && own.filename() == other.filename()) own = own.parent_path(), other = other.parent_path();
  if (own.has_filename() && own != added.input.file) added.name = own.filename().string() + "/" + name_of(added);
}

}  // namespace

LayerOpener::LayerOpener(const Scene& wanted, const Contents& held, Progress& progress, const NamedSources& arrays)
    : scene{{}, wanted.view}, progress_(progress) {
  std::vector<size_t> starts{0};
  for (size_t i = 0; i < wanted.layers.size(); ++i) {
    Layer layer = wanted.layers[i];
    layer.wishes.colour_from = layer.wishes.mean_from = std::nullopt;
    if (i < held.size()) {
      const SharedVolume& volume = held[i].volume;
      add(layer, volume ? Entry{volume->source, volume->unplaced} : Entry{}, held[i]);
    } else {
      const bool needs_frame = wanted.layers.size() > 1 || depends_on_frame(layer) || layer.frame != WorldFrame{};
      open(layer, needs_frame || layer.wishes != Wishes{}, arrays);
    }
    starts.push_back(scene.layers.size());
  }
  spell_references(scene, wanted, starts);
  if (scene.layers.size() > kMaxLayers)
    throw Error(fmt::format("{}: that makes {} layers, and the limit is {}; choose fewer channels or files",
                            scene.layers.back().input.file, scene.layers.size(), kMaxLayers));
  if (const auto asker = std::ranges::find_if(wanted.layers, may_end_earlier);
      asker != wanted.layers.end() &&
      std::ranges::none_of(entries_, [](const Entry& one) { return bool(one.failure); }))
    require_step(scene, *asker);
  // An image may itself take its grid from another.
  for (const size_t i : places_with_first([&](size_t place) { return !scene.layers[place].has_labels(); }))
    fit_to_image(i);
  // A first layer that cannot be opened stands for one in the frame that it last had.
  const Geometry missing{.space = scene.first().frame.space, .unit = scene.first().frame.unit};
  const auto in_file = [&](size_t i) {
    return entries_[i].header ? &entries_[i].header.value().geometry : i == 0 && held.empty() ? &missing : nullptr;
  };
  if (held.empty()) carry_view_to_frame(scene, wanted.first().wishes.stored_as, *in_file(0));
  link_layers(scene, in_file);
}

void LayerOpener::add(const Layer& layer, Entry entry, LayerContents contents) {
  scene.layers.push_back(layer);
  entries_.push_back(std::move(entry));
  contents_.push_back(std::move(contents));
}

void LayerOpener::open(const Layer& layer, bool needs_header, const NamedSources& arrays) {
  std::vector<std::pair<Layer, Entry>> made;
  try {
    const auto array = arrays.find(layer.input.file);
    Opened file = array != arrays.end() ? Opened{layer.input, array->second} : open_input(layer.input, progress_);
    if (!needs_header) return add(layer, {file.source});
    VolumeInfo header = read_header(file, progress_);
    for (const Layer& own : settled(layer, header)) {
      // A segmentation is read another way as labels, and a plain array as channels.
      if (with_region(own.input.load, {}) != with_region(file.input.load, {})) {
        file = open_input(own.input, progress_);
        header = read_header(file, progress_);
      }
      made.emplace_back(own, Entry{file.source, header});
    }
  } catch (const Cancelled&) {
    throw;
  } catch (const Error&) {
    if (!may_end_earlier(layer)) return add(layer, {nullptr, std::nullopt, std::current_exception()});
    Layer from_start = layer;
    from_start.input.load.time = 0;
    return open(from_start, true, arrays);
  }
  for (auto& [own, entry] : made) {
    if (!layer.wishes.channels.empty() && entry.header->channels.size() < 2 && entry.header->times.size() > 1) {
      entry.note = fmt::format(
          "It has one channel, at {} time steps. If those are channels, add the file as a layer for each, with its own "
          "time step.",
          entry.header->times.size());
    }
    if (own.has_labels() && !layer.has_labels() && own.pieces != PieceFilter{})
      entry.note = "Its header says that it holds labels, whose pieces cannot be chosen. Give a level to choose them.";
    if (own.name != layer.name) keep_name_apart(own, scene, scene.layers.size());
    if (layer.wishes.stands_out) name_after_folder(own, scene);
    own.first_look.stands_out = layer.wishes.stands_out && !own.has_labels() && !own.surfaces[0].colour;
    add(own, std::move(entry));
    if (own.first_look.stands_out) make_stand_out(scene, scene.layers.size() - 1);
  }
}

VolumeInfo LayerOpener::whole_header(size_t layer) const {
  Input input = scene.layers[layer].input;
  const Entry& entry = entries_[layer];
  // That of a held volume may be an overview's.
  if (entry.header && !input.load.crop && input.load.bin == 1 && !contents_[layer].volume) return *entry.header;
  input.load.crop.reset();
  input.load.bin = 1;
  return read_header({input, entry.source}, progress_);
}

std::vector<size_t> LayerOpener::places_with_first(const std::function<bool(size_t)>& comes_first) const {
  std::vector<size_t> places(entries_.size());
  std::iota(places.begin(), places.end(), 0);
  std::ranges::stable_partition(places, comes_first);
  return places;
}

void LayerOpener::apply_fit(size_t layer, const MaskFit& fit, const Layer& image) {
  using Kind = MaskFit::Kind;
  const std::string name = quote(name_of(image));
  if (fit.kind == Kind::misses) {
    entries_[layer].note =
        fmt::format("It has as many samples as {}, but does not lie on that, since {}.", name,
                    entries_[layer].source->is_stored() ? "its file lacks the geometry; save it with that one's"
                                                        : "it has no geometry; give it that one's affine");
    return;
  }
  Input input = scene.layers[layer].input;
  input.load.image = fit.kind != Kind::loses_grid ? std::optional(fit.grid) : std::nullopt;
  const Opened again = open_input(input, progress_);
  const VolumeInfo header = read_header(again, progress_);
  if (header.lacks_slices && fit.kind == Kind::takes_slices) return;
  std::string note;
  if (fit.kind == Kind::takes_slices)
    note = fmt::format("Its file gives no slice spacing, so it takes the slices of {}.", name);
  if (fit.kind == Kind::takes_grid)
    note = fmt::format("Its file gives no geometry, so it takes that of {}, which has as many samples.", name);
  if (input.load.image && (image.input.move != input.move || image.input.turn != input.turn))
    note += " Each keeps its own move and turn.";
  entries_[layer] = {again.source, header, nullptr, note};
  scene.layers[layer].input = input;
}

void LayerOpener::fit_to_image(size_t layer) try {
  const Input& input = scene.layers[layer].input;
  const std::optional<VolumeInfo>& header = entries_[layer].header;
  if (!header || entries_.size() == 1 || !may_need_image(input, *header)) return;
  const VolumeInfo whole = whole_header(layer);
  MaskFit best;
  size_t image = 0;
  for (const size_t i : places_with_first([&](size_t place) { return place == mean_source_of(scene, layer); })) {
    if (i == layer || !entries_[i].header) continue;
    const MaskFit fit = fit_mask(input, whole, scene.layers[i].input, whole_header(i), i == 0);
    const bool is_first_to_fit = fit.kind < MaskFit::Kind::loses_grid && best.kind >= MaskFit::Kind::loses_grid;
    if (is_first_to_fit && fit.grid == input.load.image) return;
    if (fit.kind < best.kind) best = fit, image = i;
  }
  if (best.kind != MaskFit::Kind::unrelated && best.kind != MaskFit::Kind::lies_on)
    apply_fit(layer, best, scene.layers[image]);
} catch (const Cancelled&) {
  throw;
} catch (const Error&) {
  // A file that cannot be read again must not cost the other layers.
  entries_[layer].note = "Its grid could not be compared with those of the other layers; check where it lies.";
}

Opened LayerOpener::opened(size_t layer) const {
  if (entries_[layer].failure) std::rethrow_exception(entries_[layer].failure);
  std::vector<SharedVolume> volumes(contents_.size());
  std::ranges::transform(contents_, volumes.begin(), &LayerContents::volume);
  const Input& input = scene.layers[layer].input;
  return {input, entries_[layer].source, of_use_to(input, volumes)};
}

SharedVolume LayerOpener::load(Device& device, size_t layer) {
  return contents_[layer].volume = load_to_show(device, opened(layer), progress_);
}

void LayerOpener::load_visible(Device& device) {
  // Those that colour others come first, so that their samples are shared.
  std::vector<size_t> wanted;
  for (size_t i = 0; i < scene.layers.size(); ++i) {
    if (!scene.layers[i].visible) continue;
    if (const std::optional<size_t> source = colour_source_of(scene, i)) wanted.insert(wanted.begin(), *source);
    wanted.push_back(i);
  }
  if (wanted.empty()) wanted = {0};
  // A layer that cannot be opened is reported before any slow work.
  for (const size_t i : wanted) opened(i);
  for (const size_t i : wanted) {
    if (!contents_[i].volume) load(device, i);
  }
}

std::string LayerOpener::note_on_means(size_t layer) const {
  const Layer& own = scene.layers[layer];
  if (own.has_labels() && lacks_mean_source(scene, layer))
    return fmt::format("No layer of values is called {}, so it has no means.", quote(own.mean_of));
  const std::optional<size_t> source = mean_source_of(scene, layer);
  if (!source) return "";
  const auto has_step = [&](size_t i, int step) {
    const std::optional<VolumeInfo>& header = entries_[i].header;
    return header && step < std::ssize(header->times);
  };
  const int step = own.input.load.time, other = scene.layers[*source].input.load.time;
  // One with fewer steps stays at its last.
  if (step == other || !has_step(step < other ? layer : *source, std::min(step, other) + 1)) return "";
  return fmt::format("It is at time step {}, but its means are from step {} of {}.", step, other,
                     quote(name_of(scene.layers[*source])));
}

std::vector<std::string> LayerOpener::notes(bool of_overlap) const {
  std::vector<VolumeInfo> placed(entries_.size());
  std::vector<const VolumeInfo*> known(entries_.size());
  for (size_t i = 0; i < entries_.size() && of_overlap; ++i) {
    const std::optional<VolumeInfo>& header = entries_[i].header;
    if (header) apply_placement(placed[i] = *header, scene.layers[i].input);
    known[i] = header ? &placed[i] : nullptr;
  }
  std::vector<std::string> all;
  for (size_t i = 0; i < entries_.size(); ++i) {
    const Layer& layer = scene.layers[i];
    for (const std::string& note : {entries_[i].note, overlap_note(known, i), note_on_means(i)}) {
      if (!note.empty()) all.push_back(name_of(layer) + ": " + note);
    }
  }
  return all;
}

}  // namespace inkvis
