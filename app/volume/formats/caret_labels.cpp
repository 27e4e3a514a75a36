#include <pugixml.hpp>

#include "volume/formats/segment_names.hpp"

namespace inkvis::io {

void read_caret_labels(std::string_view xml, RowSource& source) {
  source.info.is_segmentation = true;
  pugi::xml_document document;
  if (!document.load_buffer(xml.data(), xml.size()))
    return source.note("The table of labels in its header is not well formed, so its names are not used.");
  const auto is_table = [](pugi::xml_node node) { return std::string_view(node.name()) == "LabelTable"; };
  for (const pugi::xml_node entry : document.find_node(is_table).children("Label")) {
    const std::optional<LabelId> id =
        to_label_id(trimmed(entry.attribute("Key").as_string(entry.attribute("Index").value())));
    if (!id) continue;
    NamedLabel label{*id, printable(trimmed(entry.text().get()))};
    const auto channel = [&](const char* name) {
      return quick_clamp(static_cast<float>(to_real(entry.attribute(name).value()).value_or(0)), 0, 1);
    };
    if (!entry.attribute("Red").empty()) label.colour = Float3{channel("Red"), channel("Green"), channel("Blue")};
    source.info.labels.push_back(std::move(label));
  }
}

}  // namespace inkvis::io
