#include "volume/zarr/ome_image.hpp"

#include "volume/chunks/roles.hpp"
#include "volume/io/paths.hpp"
#include "volume/placement.hpp"
#include "volume/zarr/arrays.hpp"

namespace inkvis::io::zarr {
namespace {

/// position = scale * index + shift, for each dimension.
struct Transform {
  std::vector<double> scale, shift;
  bool has_scale = false;
  /// Whether the level's shape has overruled a scale that it states.
  bool is_corrected = false;

  void then(const Json& transformations) {
    for (const Json& step : transformations) {
      const std::string type = text_in(member(step, "type"));
      const Json& values = member(step, type);
      if (type == "identity") continue;
      if (!is_one_of(type, {"scale", "translation"}) || !values.is_array())
        fail("its {} transformation is not a list for scale or translation; save it as OME-Zarr 0.4 or 0.5",
             quote(type));
      if (values.size() != scale.size())
        fail_damaged("its {} has {} numbers for {} axes", type, values.size(), scale.size());
      has_scale = has_scale || type == "scale";
      for (size_t i = 0; i < scale.size(); ++i) {
        const double value = number_in(values[i]);
        shift[i] = type == "scale" ? shift[i] * value : shift[i] + value;
        if (type == "scale") scale[i] *= value;
      }
    }
  }
};

class Multiscale {
 public:
  Multiscale(const Hierarchy& hierarchy, const Node& image, const Request& request)
      : hierarchy_(hierarchy), image_(image), request_(request) {
    const Json& all = member(ome_of(image), "multiscales");
    if (!all.is_array() || all.empty() || !member(all[0], "datasets").is_array() || member(all[0], "datasets").empty())
      fail_damaged("the image {} lists no levels", quote(image.name()));
    description_ = &all[0];
    shape_ = shape_of(level(0));
    find_roles();
  }

  ArrayInfo listing(const std::string& name) const {
    const std::optional<Stored> type = type_of(level(0));
    return {printable(name), type ? std::string(name_of(*type)) : "unknown",
            checked_components(size_along(shape_, roles_.component)), false, extent_of(shape_)};
  }

  void open(RowSource& source) const {
    const int step = request_.options.time;
    const size_t levels = member(*description_, "datasets").size();
    const size_t chosen = choose_resolution(source, levels, request_.options, [&](size_t number) {
      const Transform own = transform_of(number);
      return Resolution{extent_of(shape_of(level(number))), in_space(own.scale, 1), in_space(own.shift, 0)};
    });
    ChunkedArray array = open_array(hierarchy_.store(), level(chosen));
    const Transform transform = transform_of(chosen);
    if (transform.is_corrected)
      source.note("The scale of its level {} does not fit that level's size, so the size sets it.", chosen);
    const int time = roles_.time;
    set_steps(source, size_along(array.shape, time), step, time < 0 ? 0 : transform.shift[time],
              time < 0 ? 1 : transform.scale[time]);
    if (const Json& named = member(*description_, "axes"); time >= 0 && named.is_array())
      source.info.time_unit = printable(text_in(member(named[time], "unit")));
    attach_chunks(source, std::move(array), roles_, step, request_.progress);
    source.has_channels = true;
    // Writers give labels a scale of 1 where they are told none.
    const bool is_placeholder = request_.options.as_labels && unit_of(roles_.space.x).empty() &&
                                in_space(transform_of(0).scale, 1) == Double3{1, 1, 1};
    source.has_spacing = transform.has_scale && !is_placeholder;

    Geometry& geometry = source.info.geometry;
    geometry.unit = unit_named(unit_of(roles_.space.x));
    Double3 ratios;
    for (int axis = 0; axis < 3; ++axis) ratios[axis] = unit_ratio(unit_of(roles_.space[axis]), source);
    scale_axes(geometry, in_space(transform.scale, 1) * ratios);
    geometry.origin = in_space(transform.shift, 0) * ratios;
  }

 private:
  const Node& level(size_t number) const {
    const Json& path = member(member(*description_, "datasets")[number], "path");
    const Node& node = hierarchy_.needed(image_, text_in(path), request_.progress);
    if (!node.is_array || (number > 0 && shape_of(node).size() != shape_.size()))
      fail_damaged("its level {} is no array of the image's dimensions", quote(node.name()));
    return node;
  }

  static uint64_t size_along(const Index& shape, int dimension) { return dimension < 0 ? 1 : shape[dimension]; }

  Extent extent_of(const Index& shape) const {
    const Int3 space = roles_.space;
    return checked_extent(size_along(shape, space.x), size_along(shape, space.y), size_along(shape, space.z));
  }

  Double3 in_space(const std::vector<double>& values, double otherwise) const {
    Double3 three;
    for (int axis = 0; axis < 3; ++axis) three[axis] = roles_.space[axis] < 0 ? otherwise : values[roles_.space[axis]];
    return three;
  }

  std::string unit_of(int dimension) const {
    const Json& axes = member(*description_, "axes");
    return dimension < 0 || axes.is_null() ? "" : text_in(member(axes[dimension], "unit"));
  }

  void find_roles() {
    const Json& axes = member(*description_, "axes");
    if (!axes.is_null() && (!axes.is_array() || axes.size() != shape_.size()))
      fail_damaged("it has {} axes, and its arrays have {} dimensions", axes.size(), shape_.size());
    // Before version 0.3, there were always these five.
    std::vector<Meaning> meanings;
    if (axes.is_null() && shape_.size() == 5)
      meanings = {Meaning::time, Meaning::component, Meaning::z, Meaning::y, Meaning::x};
    for (const Json& axis : axes) {
      const std::string type = text_in(member(axis, "type"));
      const Meaning named = meaning_of(text_in(axis.is_string() ? axis : member(axis, "name")));
      meanings.push_back(type == "time"                              ? Meaning::time
                         : type == "space"                           ? (named <= Meaning::z ? named : Meaning::unknown)
                         : type.empty() && named != Meaning::unknown ? named
                                                                     : Meaning::component);
    }
    const std::optional<Roles> roles = assign_roles(shape_, meanings, request_.options);
    if (!roles || roles->space.y < 0) fail_damaged("its axes are not those of space, time and channels");
    roles_ = *roles;
  }

  Transform stated_transform(size_t number) const {
    Transform transform{std::vector<double>(shape_.size(), 1), std::vector<double>(shape_.size())};
    transform.then(member(member(*description_, "datasets")[number], "coordinateTransformations"));
    return transform;
  }

  /// Before version 0.4, only a level's shape tells its scale. Later, scripts may give each level the finest one's, or
  /// scale an axis that they did not shrink. Any other mismatch may come of padding, so there the scale holds.
  Transform transform_of(size_t number) const {
    const Transform finest = stated_transform(0);
    Transform transform = stated_transform(number);
    const Index shape = shape_of(level(number));
    for (const int i : {roles_.space.x, roles_.space.y, roles_.space.z}) {
      if (i < 0) continue;
      const double shrunk = static_cast<double>(shape_[i]) / static_cast<double>(std::max<uint64_t>(shape[i], 1));
      const double scaled = transform.scale[i] / finest.scale[i];
      const bool is_wrong = (scaled == 1 && shrunk >= 1.5) || (shrunk == 1 && scaled >= 1.5 && shape[i] > 1);
      if (transform.has_scale && !is_wrong) continue;
      transform.is_corrected = transform.has_scale;
      transform.scale[i] = finest.scale[i] * shrunk;
      transform.shift[i] = finest.shift[i] + finest.scale[i] * (shrunk - 1) / 2;
    }
    transform.then(member(*description_, "coordinateTransformations"));
    return transform;
  }

  const Hierarchy& hierarchy_;
  const Node& image_;
  const Request& request_;
  const Json* description_ = nullptr;
  /// Of the finest level.
  Index shape_;
  Roles roles_;
};

std::vector<Channel> channels_of(const Node& image) {
  std::vector<Channel> channels;
  for (const Json& entry : member(member(ome_of(image), "omero"), "channels")) {
    Channel& channel = channels.emplace_back(Channel{printable(text_in(member(entry, "label")))});
    channel.colour = colour_from_hex(text_in(member(entry, "color")));
  }
  return channels;
}

std::vector<NamedLabel> labels_of(const Json& description) {
  std::map<LabelId, NamedLabel> labels;
  for (const char* list : {"colors", "properties"}) {
    for (const Json& entry : member(description, list)) {
      const std::optional<LabelId> id = to_label_id(json_line(member(entry, "label-value")));
      if (!id) continue;
      NamedLabel& label = labels.try_emplace(*id, NamedLabel{*id}).first->second;
      if (const Json& rgba = member(entry, "rgba"); rgba.is_array() && rgba.size() >= 3) {
        const Double3 bytes{number_in(rgba[0]), number_in(rgba[1]), number_in(rgba[2])};
        label.colour = greater(lesser(bytes / 255, Double3{1, 1, 1}), Double3{}).as<float>();
      }
      // The format has no key for a name, and these are what writers use.
      for (const char* key : {"name", "label", "class"}) {
        if (label.name.empty()) label.name = printable(text_in(member(entry, key)));
      }
    }
  }
  std::vector<NamedLabel> listed;
  listed.reserve(labels.size());
  for (auto& [id, label] : labels) listed.push_back(std::move(label));
  return listed;
}

}  // namespace

RowSource open_ome_image(const Hierarchy& hierarchy, const Node& image, const Request& request) {
  RowSource source;
  std::vector<ArrayInfo>& arrays = source.info.arrays;
  std::vector<const Node*> images{&image};
  arrays.push_back(Multiscale(hierarchy, image, request).listing("image"));
  std::string wanted = request.options.array;
  if (const Node* group = hierarchy.find_unlisted(image, "labels", request.progress)) {
    for (const Json& path : member(ome_of(*group), "labels")) {
      // Parts of a store are often copied without the rest.
      const Node* labels = hierarchy.find(*group, text_in(path), request.progress);
      if (labels == nullptr) continue;
      images.push_back(labels);
      arrays.push_back(Multiscale(hierarchy, *labels, request).listing("labels/" + text_in(path)));
      if (wanted == text_in(path) && wanted != arrays[0].name) wanted = arrays.back().name;
    }
  }
  const bool takes_labels = request.options.as_labels && arrays.size() > 1;
  source.info.array = choose_array(arrays, wanted, arrays[takes_labels ? 1 : 0].name);
  if (wanted.empty() && arrays.size() > (takes_labels ? 2 : 1)) {
    source.note_with(Advice::offer(LoadOption::array, "picks another"), "Showing {}, beside which the store has {}.",
                     quote(arrays[source.info.array].name), quote(arrays[takes_labels ? 2 : 1].name));
  }
  const Node& chosen = *images[source.info.array];
  Multiscale(hierarchy, chosen, request).open(source);
  source.info.channels = channels_of(chosen);
  source.info.is_segmentation = source.info.array > 0 || ome_of(chosen).contains("image-label");
  source.info.labels = labels_of(member(ome_of(chosen), "image-label"));
  source.info.format = "OME-Zarr";
  return source;
}

}  // namespace inkvis::io::zarr
