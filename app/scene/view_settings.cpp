#include "scene/view_settings.hpp"

#include <fmt/core.h>

#include "scene/saved_views.hpp"
#include "scene/setting_kinds.hpp"
#include "scene/slices.hpp"

namespace inkvis {
namespace {

using namespace setting_kinds;

Setting with_text(Setting setting, std::string (*get)(const View&), void (*set)(View&, std::string_view)) {
  setting.scope = Setting::Scope::view;
  setting.to_text = [get](const Scene& scene, size_t /*layer*/) { return get(scene.view); };
  setting.from_text = [set](Scene& scene, size_t /*layer*/, std::string_view text) { set(scene.view, text); };
  return setting;
}

std::string measures_text(const View& view) {
  std::vector<std::string> entries;
  for (const Measure& measure : view.measures) {
    std::vector<std::string> points(measure.points.size());
    std::ranges::transform(measure.points, points.begin(), ValueText<Double3>::get);
    entries.push_back(join(points, "/"));
  }
  return join(entries, ";");
}

void set_measures(View& view, std::string_view text) {
  std::vector<Measure> measures;
  for (const std::string_view entry : words_of(text, ";")) {
    Measure& measure = measures.emplace_back();
    for (const std::string_view point : split(entry, '/')) measure.points.push_back(parse<Double3>(point));
    require(measure.points.size() == 2 || measure.points.size() == 3,
            "give two positions for a length or three for an angle, such as 0,0,0/4,5,6");
  }
  require(measures.size() <= View::kMostEntries, fmt::format("give at most {} measurements", View::kMostEntries));
  view.measures = std::move(measures);
}

}  // namespace

Setting style_setting() {
  Setting setting =
      choice({"style", "Style", "", "White sets a white background and silhouettes, and puts slices on white"},
             INKVIS_OF_VIEW(style), {"dark", "white"});
  setting.from_text = [set = setting.from_text](Scene& scene, size_t layer, std::string_view text) {
    View& view = scene.view;
    const Style before = view.style;
    set(scene, layer, text);
    if (view.style == before) return;
    view.background = view.style == Style::white ? Srgb{1, 1, 1} : View{}.background;
    view.silhouettes = view.style == Style::white;
  };
  return setting;
}

std::vector<Setting> slice_settings() {
  return {
      choice({"layout", "Layout", "", "Where --slices puts them: beside the 3D view, or as three of four equal parts"},
             INKVIS_OF_VIEW(slice.layout), {"beside", "four-up"}),
      plain({"slice", "Slice alone", "x|y|z|axial|coronal|sagittal|NX,NY,NZ",
             "Show only this slice, through the crosshair"},
            INKVIS_OF_VIEW(slice.alone),
            [](std::string& text) {
              if (!text.empty()) lone_slice({.alone = text}, Space::none);
            }),
      plain({"slice-turn", "Turn slices", "X,Y,Z", "Turn the three planes, in degrees about x, then y, then z"},
            INKVIS_OF_VIEW(slice.turn)),
      ranged({"slice-zoom", "Slice zoom", "FACTOR", "Magnifies the slices"}, INKVIS_OF_VIEW(slice.zoom), {0.1, 1000}),
      plain({"slice-focus", "Slice focus", "X,Y,Z", "The world position in the middle of each slice's picture"},
            INKVIS_OF_VIEW(slice.focus)),
      choice({"sampling", "Sampling", "", "Blend the samples in slices, or show each as a block"},
             INKVIS_OF_VIEW(slice.sampling), {"linear", "nearest"}),
      ranged({"slab", "Slab", "LENGTH", "The thickness of slices, in the scene's unit; 0 is a thin plane"},
             INKVIS_OF_VIEW(slice.slab), {0, 1e300}),
      choice({"slab-mode", "Slab shows", "", "The mean through a slab, or the greatest value"},
             INKVIS_OF_VIEW(slice.slab_mode), {"mean", "max"}),
      plain({"slice-planes", "Planes in 3D", "all|x,y,z", "Draw these slices as planes in the 3D view"},
            INKVIS_OF_VIEW(slice.planes),
            [](std::vector<std::string>& words) {
              for (const std::string& word : words)
                require(word == "all" || slice_number(word),
                        quote(word) + " is not all, x, y, z, axial, coronal or sagittal");
            }),
      plain({"slice-marks", "Crosshair lines", "", "Draw the crosshair on slices"}, INKVIS_OF_VIEW(slice.has_marks)),
  };
}

std::vector<Setting> figure_settings() {
  return {
      plain({"title", "Title", "TEXT", "A title above the picture"}, INKVIS_OF_VIEW(captions.title),
            [](std::string& title) { require(title.size() <= 1000, "give a title of at most 1000 bytes"); }),
      plain({"time-stamp", "Time stamp", "", "Write the file's time for the step above the picture"},
            INKVIS_OF_VIEW(captions.time_stamp)),
      plain({"axes", "Axes", "", "Draw the world's axes round the volume, with ticks and units"},
            INKVIS_OF_VIEW(captions.axes)),
      plain({"orientation", "Orientation", "", "Show in saved pictures which way the axes point"},
            INKVIS_OF_VIEW(captions.orientation)),
      plain({"legend", "Legend", "", "List the layers, levels and labels with their colours"},
            INKVIS_OF_VIEW(captions.legend)),
      with_text({"measure", "Measurements", "X,Y,Z/X,Y,Z[/X,Y,Z][;...]",
                 "Draw the length between two positions, or the angle at the second of three"},
                measures_text, set_measures),
      ranged({"roll", "Roll", "DEGREES", "Turns the picture anticlockwise"}, INKVIS_OF_VIEW(camera.roll), {-180, 180}),
      with_text(
          {"views", "Saved views", "NAME=AZ,EL[,ROLL,ZOOM];...",
           "Views to come back to, or for a movie to fly through"},
          [](const View& view) { return saved_views_text(view.views); },
          [](View& view, std::string_view text) {
            std::vector<SavedView> views = parse_saved_views(text);
            require(views.size() <= View::kMostEntries, fmt::format("give at most {} views", View::kMostEntries));
            view.views = std::move(views);
          }),
      plain({"atoms", "Atoms and bonds", "", "Draw the atoms that a cube file lists"}, INKVIS_OF_LAYER(look.atoms)),
      plain({"link-pair", "Linked", "", "Move the opposite level too when one of a ± pair is moved"},
            INKVIS_OF_LAYER(look.links_pair)),
  };
}

}  // namespace inkvis
