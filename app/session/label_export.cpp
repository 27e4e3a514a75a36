#include "session/label_export.hpp"

#include <algorithm>
#include <mutex>

#include "base/file_names.hpp"
#include "base/output_file.hpp"
#include "base/text.hpp"
#include "mesh/writers.hpp"
#include "session/export.hpp"

namespace inkvis {
namespace {

constexpr std::string_view kLabelMark = "{label}", kNameMark = "{name}";

/// In one pass, so that a name that has a mark in it stays text.
std::string filled_in(std::string_view pattern, const std::string& id, const std::string& name) {
  std::string path;
  while (!pattern.empty()) {
    const bool is_id = pattern.starts_with(kLabelMark), is_name = pattern.starts_with(kNameMark);
    path += is_id ? std::string_view(id) : is_name ? std::string_view(name) : pattern.substr(0, 1);
    pattern.remove_prefix(is_id ? kLabelMark.size() : is_name ? kNameMark.size() : 1);
  }
  return path;
}

/// Some labels' shells on the host, one after another.
struct HostLabels {
  HostMesh mesh;
  std::vector<MeshPart> parts;
  std::vector<Rgb> colours;

  HostLabels(Device& device, const LabelSet& set, const LabelLooks& looks, std::span<const uint32_t> numbers,
             bool has_no_indices) {
    MeshSize size;
    for (const uint32_t number : numbers) {
      parts.push_back({title_of((*set.table)[number]), (*set.table)[number].id, size, set.shells.size_of(number)});
      size = size + parts.back().size;
      colours.resize(size.vertices, bytes_of(looks.colours[number]));
    }
    mesh.shrink(size);
    const MeshSpan all = set.shells.mesh();
    // Labels that follow each other come in one copy.
    for (size_t first = 0, end = 0; first < numbers.size(); first = end) {
      end = first + 1;
      while (end < numbers.size() && numbers[end] == numbers[end - 1] + 1) ++end;
      const MeshSize from = set.shells.starts[numbers[first]], to = set.shells.starts[numbers[end - 1] + 1],
                     at = parts[first].start;
      const std::span indices = std::span(mesh.indices).subspan(3 * at.triangles, 3 * (to.triangles - from.triangles));
      device.copy(&mesh.vertices[at.vertices], all.vertices + from.vertices,
                  (to.vertices - from.vertices) * sizeof(Vertex));
      device.copy(indices.data(), all.indices + 3 * from.triangles, indices.size_bytes());
      for (uint32_t& index : indices) index -= static_cast<uint32_t>(from.vertices - at.vertices);
    }
    if (!has_no_indices) return;
    make_cpu_device()->parallel_for(parts.size(), [&](uint64_t begin, uint64_t end) {
      for (const MeshPart& part : std::span(parts).subspan(begin, end - begin))
        mesh.part_coincident(part.start, part.size);
    });
  }
};

}  // namespace

std::vector<uint32_t> exported_labels(const LabelSet& set, const LabelLooks& looks) {
  std::vector<uint32_t> numbers;
  for (uint32_t number = 1; number <= set.table->highest(); ++number) {
    if (looks.shown[number] != 0 && set.voxels[number] != 0) numbers.push_back(number);
  }
  return numbers;
}

size_t hidden_count(const LabelSet& set, const Look& look) {
  const auto present = std::count_if(set.voxels.begin() + 1, set.voxels.end(), [](uint64_t n) { return n != 0; });
  return present - exported_labels(set, LabelLooks(*set.table, look)).size();
}

bool is_label_pattern(std::string_view path) { return contains(path, kLabelMark) || contains(path, kNameMark); }

bool makes_folder_of(const std::string& pattern, const std::filesystem::path& file) {
  namespace fs = std::filesystem;
  std::error_code error;
  const fs::path folder = fs::absolute(file, error).lexically_normal().parent_path(),
                 own = fs::absolute(pattern, error).lexically_normal().parent_path();
  return !file.empty() && !fs::exists(folder, error) && std::ranges::mismatch(folder, own).in1 == folder.end();
}

void make_folder_of(const std::filesystem::path& file) {
  std::error_code error;
  if (file.has_parent_path()) std::filesystem::create_directories(file.parent_path(), error);
  if (error)
    throw Error(file.parent_path().string() + ": cannot make the folder: " + error.message() +
                "; choose another place");
}

std::vector<std::string> label_paths(const LabelSet& set, const Look& look, const std::string& path) {
  if (!is_label_pattern(path)) return {path};
  std::vector<std::string> ids, names;
  for (const uint32_t number : exported_labels(set, LabelLooks(*set.table, look))) {
    const Label& label = (*set.table)[number];
    ids.push_back(to_text(label.id));
    names.push_back(trimmed(label.name).empty() ? ids.back() : safe_file_name(label.name));
  }
  const auto paths_with = [&](const std::vector<std::string>& own) {
    std::vector<std::string> paths(ids.size());
    for (size_t i = 0; i < ids.size(); ++i) paths[i] = filled_in(path, ids[i], own[i]);
    return paths;
  };
  // The ids mostly tell the paths apart by themselves, but 1 and "2x" meet 12 and "x".
  std::vector<std::string> paths = paths_with(names);
  if (made_distinct(paths, ids) == paths) return paths;
  if (paths = paths_with(made_distinct(names, ids)); made_distinct(paths, ids) == paths) return paths;
  throw Error(path + ": two labels would get the same file; put an underscore between {label} and {name}");
}

std::vector<std::string> write_labels(Device& device, const LabelSet& set, const Look& look, const std::string& path,
                                      Progress& progress) {
  const LabelLooks looks(*set.table, look);
  const std::vector<uint32_t> numbers = exported_labels(set, looks);
  if (numbers.empty() && hidden_count(set, look) > 0)
    throw Error(path + ": every label is hidden, so there is nothing to write; show some first");
  if (numbers.empty() && is_label_pattern(path)) return {"The map has no labels, so no file was written."};
  const HostLabels host(device, set, looks, numbers, lower_extension(path) == ".stl");
  const WorldMesh all(host.mesh.span(), set.info.geometry, host.colours, host.parts);
  if (!is_label_pattern(path)) return write_mesh(all, path, progress);

  const std::vector<std::string> paths = label_paths(set, look, path);
  for (const std::string& file : paths) make_folder_of(file);
  std::mutex mutex;
  std::vector<std::string> notes;
  size_t written = 0;
  make_cpu_device()->parallel_for(paths.size(), [&](uint64_t begin, uint64_t end) {
    for (uint64_t i = begin; i < end; ++i) {
      Progress own;
      std::vector<std::string> said = write_mesh(all.only(host.parts[i]), paths[i], own);
      const std::lock_guard lock(mutex);
      if (!said.empty()) notes = std::move(said);
      progress.report(static_cast<double>(++written) / static_cast<double>(paths.size()));
    }
  });
  return notes;
}

}  // namespace inkvis
