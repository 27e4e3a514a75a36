#include "volume/collections.hpp"

#include "volume/foreign.hpp"
#include "volume/formats.hpp"
#include "volume/io/numbered.hpp"
#include "volume/io/paths.hpp"
#include "volume/slices.hpp"

namespace inkvis::io {
namespace {

RowSource open_steps(const Request& request, const std::vector<std::string>& files) {
  check_step(files.size(), request.options.time);
  const std::string& path = files[request.options.time];
  RowSource source;
  with_file_name(file_name(path), [&] { source = open_source(request.for_file(path)); });
  if (source.info.times.size() > 1) source.note("Each file has several time steps, of which the first is shown.");
  set_steps(source, files.size(), request.options.time);
  source.info.time_unit.clear();
  source.info.steps_may_be_channels = false;
  return source;
}

bool is_picture(const RowSource& source) { return source.info.extent.z == 1 && source.info.times.size() == 1; }

Scan scan_of_one(const std::string& path) {
  return {[path](const Request& request) {
    Request own = request;
    own.path = path;
    return open_source(own);
  }};
}

/// Pictures make the slices of a volume; volumes make the steps of a series.
Scan scan_numbered(const Request& request, std::vector<std::string> files) {
  std::ranges::sort(files, natural_less);
  if (files.size() == 1) return scan_of_one(files[0]);
  const RowSource first = open_slice(request, files[0]);
  if (first.info.spans_files) return scan_of_one(files[0]);
  const std::string gap = sort_by_number(files);
  const auto open = is_picture(first) ? open_slices : open_steps;
  Scan scan{[open, files](const Request& step) { return open(step, files); }, files};
  if (!gap.empty()) scan.notes.emplace_back(gap);
  return scan;
}

/// An index of the other files comes before them: 2 for a list of steps, 1 for a list of pieces or planes, else 0.
int index_rank(const std::string& path) {
  const std::string extension = extension_of(path);
  return is_one_of(extension, {".pvd", ".series"})                                    ? 2
         : is_one_of(extension, {".pvti", ".pvtr", ".pvtu", ".pvts", ".vtm", ".ome"}) ? 1
                                                                                      : 0;
}

/// The largest set of like-named files that have one of our extensions.
std::vector<std::string> largest_set(const std::vector<std::string>& files, const LoadOptions& options,
                                     size_t& candidates) {
  std::map<std::string, std::vector<std::string>> sets;
  // Data files are opened through their headers, so they count only when there is nothing else.
  for (const bool data_files : {false, true}) {
    for (const std::string& file : files) {
      const std::string extension = extension_of(file);
      const auto has_it = [&](const Format& format) {
        return contains(fmt::format("{} ", format.extensions), extension + " ");
      };
      if (extension.empty() || std::none_of(formats().begin(), formats().end(), has_it)) continue;
      if (is_one_of(extension, {".raw", ".bin", ".dat", ".vol", ".img"}) != (data_files != options.dims.has_value()))
        continue;
      sets[name_pattern(file)].push_back(file);
      ++candidates;
    }
    if (!sets.empty()) break;
  }
  const auto rank = [](const std::vector<std::string>& set) { return std::pair(index_rank(set[0]), set.size()); };
  std::vector<std::string> best;
  for (auto& [pattern, set] : sets) {
    if (best.empty() || rank(set) > rank(best)) best = std::move(set);
  }
  return best;
}

/// Whether any of the folder's other files is DICOM.
bool has_dicom_beside(const std::vector<std::string>& set, const std::vector<std::string>& all) {
  const std::string pattern = name_pattern(set[0]);
  return std::ranges::any_of(
      all, [&](const std::string& file) { return name_pattern(file) != pattern && is_dicom_file(file); });
}

Scan scan_folder(const Request& request) {
  size_t candidates = 0;
  const std::vector<std::string> all = files_in(request.path, false);
  const auto files = largest_set(all, request.options, candidates);
  // Discs carry pictures and other files beside their DICOM folders, so DICOM yields only to a set of numbered files.
  const bool numbered = files.size() > 1 &&
                        !is_one_of(extension_of(files[0]), {".dcm", ".dicom", ".ima", ".png", ".img", ".dat", ".bin"});
  if (!numbered) {
    if (auto dicom = scan_dicom_folder(request)) return std::move(*dicom);
  } else if (has_dicom_beside(files, all)) {
    // Numbered files beside a whole series are its masks or previews.
    if (auto dicom = scan_dicom_folder(request); dicom && dicom->open(request).info.extent.z > 1) {
      dicom->notes.emplace_back(
          fmt::format("Took the DICOM series, and left out the {} files named like {}; name one of those to open them.",
                      files.size(), quote(file_name(files[0]))));
      return std::move(*dicom);
    }
  }
  if (files.empty()) {
    for (const std::string& file : all) with_file_name(file, [&] { refuse_foreign_name(file); });
    fail("the folder holds no DICOM images, slices or volumes; name a file, or another folder");
  }
  const bool indexed = index_rank(files[0]) > 0;
  if (files.size() == 1 && candidates > 1 && !indexed) {
    fail("the folder holds {} files that are not numbered alike; name the one to open", candidates);
  }
  Scan scan = scan_numbered(request, files);
  if (candidates > files.size() && !indexed) {
    scan.notes.emplace_back(fmt::format("Took the {} files named like {}, and left out {} named otherwise.",
                                        files.size(), quote(file_name(files[0])), candidates - files.size()));
  }
  return scan;
}

}  // namespace

RowSource open_listed_step(const Request& request, const std::multimap<double, std::string>& steps) {
  if (request.is_listed)
    fail("a 'Collection' or a series cannot be a step of another, or of itself; list volumes instead");
  if (steps.empty()) fail("it lists no files; export it again");
  check_step(steps.size(), request.options.time);
  Request step = request.for_file(referred_file(request.path, std::next(steps.begin(), request.options.time)->second));
  step.is_listed = true;
  RowSource source;
  with_file_name(step.path, [&] { source = open_source(step); });
  source.info.times.clear();
  for (const auto& [time, name] : steps) {
    source.info.times.push_back(time);
    source.info.files.push_back(name.starts_with('/') ? name : fmt::format("{}/{}", folder_of(request.path), name));
  }
  return source;
}

Scan scan_path(const Request& request) {
  if (is_zarr_store(request.path) || (is_folder(request.path) && extension_of(request.path) == ".zarr")) {
    if (request.options.sequence)
      fail_with({Advice::Kind::leave_out, {LoadOption::sequence}}, "a store is opened by itself");
    return scan_of_one(request.path);
  }
  if (is_one_of(file_name(request.path), {".zarray", ".zgroup", ".zattrs"}))
    fail("this is the metadata of a Zarr store; open the folder that it is in");
  if (is_folder(request.path)) return scan_folder(request);
  const Format* format = identify(request.path, request.options);
  const bool is_dicom = format != nullptr && format->open == open_dicom && open_file(request.path)->capacity() > 0;
  if (is_dicom && !request.options.sequence) {
    Scan scan = scan_dicom(request);
    scan.files.push_back(request.path);
    return scan;
  }
  const auto siblings = numbered_siblings(request.path);
  if (request.options.sequence) return scan_numbered(request, siblings);
  return {[format, count = siblings.size()](const Request& step) {
    RowSource source = open_source(step, format);
    if (count > 1 && !source.info.spans_files) {
      const char* effect = is_picture(source) ? "stacks them as slices" : "plays them as time steps";
      source.note_with(Advice::offer(LoadOption::sequence, effect), "This is one of {} numbered files.", count);
    }
    return source;
  }};
}

}  // namespace inkvis::io
